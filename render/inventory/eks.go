package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	eksGroupLabel   = "eks.amazonaws.com/nodegroup"
	eksCapacityType = "eks.amazonaws.com/capacityType"
	eksComputeType  = "eks.amazonaws.com/compute-type"
)

var builtInPools = []string{"general-purpose", "system"}

func labelManagedGroup(pool *model.Node, name, capacityType model.LabelChoice) {
	setChoice(pool, eksGroupLabel, name)
	setChoice(pool, eksCapacityType, capacityType)
	defaultChoice(pool, eksComputeType, absent)
	addCloudLabels(pool, []string{"eks.amazonaws.com/*"}, awsLabels)
}

func labelWindows(pool *model.Node) {
	setLabel(pool, corev1.LabelOSStable, "windows")
	defaultChoice(pool, corev1.LabelWindowsBuild, anyValue)
}

// addBuiltInPools adds those of EKS Auto Mode's own pools that are not given as objects.
func (l *loader) addBuiltInPools(names []string, pos yamldoc.Pos) {
	l.statedBuiltInPools = true
	for _, name := range builtInPools {
		if !slices.Contains(names, name) || l.hasNodePool(name) {
			continue
		}
		pool := newPool(name, pos, model.Unbounded)
		fourth := int64(4)
		setLabels(pool, map[string]string{karpenterCapacityType: "on-demand", corev1.LabelArchStable: "amd64"})
		setChoice(pool, autoModeGroup+"/instance-category", among("c", "m", "r"))
		setChoice(pool, autoModeGroup+"/instance-generation", model.LabelChoice{Any: true, Above: &fourth})
		if name == "system" {
			setChoice(pool, corev1.LabelArchStable, among("amd64", "arm64"))
			addTaints(pool, noSchedule("CriticalAddonsOnly", "", pos))
		}
		l.defineKarpenterPool(pool, nodeClassRef{autoModeGroup, "NodeClass", "default"})
	}
}

func (l *loader) hasNodePool(name string) bool {
	return l.find("NodePool", name, func(group string) bool { return group == karpenterGroup }) != nil
}

// assumeBuiltInPools covers a NodePool that uses the NodeClass "default", which EKS Auto Mode makes only
// together with a built-in pool.
func (l *loader) assumeBuiltInPools() {
	if l.defaultNodeClassUser != nil && !l.statedBuiltInPools && !slices.ContainsFunc(builtInPools, l.hasNodePool) {
		l.caveat("added EKS Auto Mode's built-in pools, general-purpose and system; if one is off, give the other's NodePool")
		l.addBuiltInPools(builtInPools, l.defaultNodeClassUser.Pos)
	}
}

// addFargateSelector stands for a pod's way past the node groups: a pool that only such pods tolerate.
func (l *loader) addFargateSelector(namespace string, podLabels map[string]string, pos yamldoc.Pos) {
	taint := noSchedule(eksComputeType, "fargate", pos)
	if !slices.ContainsFunc(l.defined, func(node *model.Node) bool { return node.Labels[eksComputeType] == "fargate" }) {
		pool := newPool("fargate", pos, model.Unbounded)
		setLabel(pool, eksComputeType, "fargate")
		addTaints(pool, taint)
		addCloudLabels(pool)
		l.define(pool, "fargate")
	}
	injection := model.Injection{Pos: pos, Tolerations: []corev1.Toleration{
		{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect},
	}}
	if namespace != "" && !strings.Contains(namespace, "$") {
		injection.Namespaces = []string{strings.ReplaceAll(namespace, "?", "*")}
	}
	// A profile's labels may hold wildcards, which a selector cannot. Such a profile takes every pod.
	if selector, err := labels.ValidatedSelectorFromSet(podLabels); err == nil && !selector.Empty() {
		injection.Selector = selector
	}
	l.inventory.Admission.Inject = append(l.inventory.Admission.Inject, injection)
}
