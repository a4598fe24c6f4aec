package inventory

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	karpenterGroup        = "karpenter.sh"
	karpenterPoolLabel    = "karpenter.sh/nodepool"
	karpenterCapacityType = "karpenter.sh/capacity-type"
	// The API groups of the node classes, which are also the domains of each provider's labels.
	karpenterAWS   = "karpenter.k8s.aws"
	karpenterAzure = "karpenter.azure.com"
	autoModeGroup  = "eks.amazonaws.com"
	ebsZoneLabel   = "topology.ebs.csi.aws.com/zone"
)

// karpenterAliases maps each key to the one that Karpenter reads it as.
var karpenterAliases = map[string]string{
	"beta.kubernetes.io/arch": corev1.LabelArchStable, "beta.kubernetes.io/os": corev1.LabelOSStable,
	corev1.LabelInstanceType: corev1.LabelInstanceTypeStable, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone, ebsZoneLabel: corev1.LabelTopologyZone,
}

type nodeClassRef struct{ group, kind, name string }

func (l *loader) readNodePool(object *model.Object) {
	spec := l.section(object.Root(), "spec")
	template := l.section(spec, "template", "spec")
	if template == nil {
		l.failAt(object.Pos, "a NodePool needs a spec.template.spec")
	}
	pool := newPool(l.objectName(object), object.Pos, l.karpenterLimit(spec))
	class := l.nodeClassRef(template)
	l.definedLabels(pool, l.section(spec, "template", "metadata"), "labels")
	l.openPlaceholders(pool)
	for _, requirement := range l.maps(template, "requirements") {
		key := l.required(requirement, "key", "a requirement")
		l.checkLabel(requirement.Pos, key)
		l.narrow(pool, cmp.Or(karpenterAliases[key], key), l.requirement(requirement))
	}
	if l.isWindows(class) {
		defaultChoice(pool, corev1.LabelOSStable, among("windows"))
	}
	// Pods need not tolerate startupTaints.
	addTaints(pool, l.taints(template, "taints")...)
	l.defineKarpenterPool(pool, class)
	if class.group == autoModeGroup && class.name == "default" {
		l.defaultNodeClassUser = pool
	}
}

func (l *loader) defineKarpenterPool(pool *model.Node, class nodeClassRef) {
	setLabels(pool, map[string]string{karpenterPoolLabel: pool.Name, "karpenter.sh/registered": "true", "karpenter.sh/initialized": "true"})
	if key := class.group + "/" + strings.ToLower(class.kind); l.checkKey(key) == nil {
		setLabel(pool, key, class.name)
	}
	defaultChoice(pool, karpenterCapacityType, among("on-demand", "reserved", "spot"))
	if os, _ := choiceOf(pool, corev1.LabelOSStable); os.Allows("windows") {
		pool.LateLabels = append(pool.LateLabels, corev1.LabelWindowsBuild)
	}
	l.addKarpenterProvider(pool, class.group)
	for alias, key := range karpenterAliases {
		// An alias that is left out is a late label, which is right where the key itself is open.
		if choice, stated := choiceOf(pool, key); stated && !isOpen(choice) && (alias != ebsZoneLabel || class.group == karpenterAWS) {
			defaultChoice(pool, alias, choice)
		}
	}
	l.define(pool, "karpenter")
}

func (l *loader) addKarpenterProvider(pool *model.Node, group string) {
	switch group {
	case karpenterAWS:
		l.implyProvider(model.EKS)
		addCloudLabels(pool, []string{karpenterAWS + "/*"}, awsLabels)
	case autoModeGroup:
		l.implyProvider(model.EKS)
		setLabel(pool, eksComputeType, "auto")
		defaultChoice(pool, eksGroupLabel, absent)
		addCloudLabels(pool, []string{autoModeGroup + "/*"}, awsLabels)
	case karpenterAzure:
		l.implyProvider(model.AKS)
		addCloudLabels(pool, []string{karpenterAzure + "/*"}, azureLabels)
	case "":
		addCloudLabels(pool, []string{karpenterAWS + "/*", karpenterAzure + "/*"}, awsLabels, azureLabels)
	default:
		addCloudLabels(pool, []string{group + "/*"})
	}
}

// nodeClassRef also reads v1beta1's form, which has an apiVersion or only a name.
func (l *loader) nodeClassRef(template *yamldoc.Node) nodeClassRef {
	ref := l.section(template, "nodeClassRef")
	group, _, _ := strings.Cut(cmp.Or(l.text(ref, "group"), l.text(ref, "apiVersion")), "/")
	class := nodeClassRef{group, l.text(ref, "kind"), l.text(ref, "name")}
	for _, object := range l.objects {
		if class.group == "" && object.Name == class.name && strings.HasSuffix(object.Kind, "NodeClass") {
			class.group = object.Group()
			class.kind = object.Kind
		}
	}
	class.group = cmp.Or(class.group, map[string]string{"EC2NodeClass": karpenterAWS, "AKSNodeClass": karpenterAzure}[class.kind])
	return class
}

func (l *loader) isWindows(class nodeClassRef) bool {
	spec := l.find(class.kind, class.name, func(group string) bool { return group == class.group }).Get("spec")
	families := []string{spec.Get("amiFamily").Str(), spec.Get("imageFamily").Str()}
	for _, term := range spec.Get("amiSelectorTerms").Items() {
		families = append(families, term.Get("alias").Str())
	}
	return slices.ContainsFunc(families, namesWindows)
}

func namesWindows(image string) bool { return strings.HasPrefix(strings.ToLower(image), "windows") }

// karpenterLimit bounds the number of nodes. Limits on resources do so only when they are zero, since
// the size of a node is not known.
func (l *loader) karpenterLimit(spec *yamldoc.Node) int {
	limits := l.section(spec, "limits")
	for _, name := range []string{"cpu", "memory"} {
		if quantity, err := limits.Get(name).Quantity(); err == nil && quantity.IsZero() {
			return 0
		}
	}
	return l.count(spec, l.count(limits, model.Unbounded, "nodes"), "replicas")
}

func (r *reader) requirement(n *yamldoc.Node) model.LabelChoice {
	r.required(n, "operator", "a requirement")
	values := r.texts(n, "values")
	switch operator := r.oneOf(n, "operator", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"); operator {
	case "In":
		if slices.ContainsFunc(values, func(value string) bool { return r.checkValue(value) != nil }) {
			return anyValue
		}
		return among(values...)
	case "NotIn":
		return model.LabelChoice{Any: true, Except: values, Optional: true}
	case "DoesNotExist":
		return absent
	case "Gt", "Lt", "Gte", "Lte":
		number, err := strconv.ParseInt(strings.Join(values, ","), 10, 64)
		if err != nil || number == math.MinInt64 || number == math.MaxInt64 {
			r.fail(n, "the operator %s needs one whole number in values", operator)
		}
		number += map[string]int64{"Gte": -1, "Lte": 1}[operator]
		if operator[0] == 'G' {
			return model.LabelChoice{Any: true, Above: &number}
		}
		return model.LabelChoice{Any: true, Below: &number}
	}
	return anyValue
}

// narrow holds a label to one more requirement.
func (l *loader) narrow(pool *model.Node, key string, choice model.LabelChoice) {
	switch key {
	case corev1.LabelOSStable:
		choice = intersect(choice, among("linux", "windows"))
	case corev1.LabelArchStable, corev1.LabelInstanceTypeStable, corev1.LabelTopologyZone, corev1.LabelTopologyRegion, karpenterCapacityType:
		choice.Optional = false
	}
	if old, stated := choiceOf(pool, key); stated {
		choice = intersect(old, choice)
	}
	if !choice.Any && !choice.Optional && len(choice.Values) == 0 {
		l.note("%s can make no node, since no value of %s meets its requirements", pool.Name, key)
		pool.MaxNodes = 0
		choice = absent
	}
	setChoice(pool, key, choice)
}

func intersect(a, b model.LabelChoice) model.LabelChoice {
	both := model.LabelChoice{Optional: a.Optional && b.Optional}
	if !a.Any || !b.Any {
		both.Values = slices.DeleteFunc(slices.Concat(a.Values, b.Values), func(value string) bool { return !a.Allows(value) || !b.Allows(value) })
		return both
	}
	both.Any = true
	both.Except = slices.Concat(a.Except, b.Except)
	both.Above = a.Above
	both.Below = a.Below
	if b.Above != nil && (a.Above == nil || *b.Above > *a.Above) {
		both.Above = b.Above
	}
	if b.Below != nil && (a.Below == nil || *b.Below < *a.Below) {
		both.Below = b.Below
	}
	return both
}

// isOpen reports whether the label may have any value at all.
func isOpen(choice model.LabelChoice) bool {
	return choice.Any && len(choice.Except) == 0 && choice.Above == nil && choice.Below == nil
}
