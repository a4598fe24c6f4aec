package model

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Taint is a node's taint and where it was declared.
type Taint struct {
	corev1.Taint
	Pos yamldoc.Pos
}

// String gives kubectl's syntax.
func (t Taint) String() string { return t.ToString() }

// transientTaints are set by Kubernetes, autoscalers and add-ons while a node starts, ails or leaves.
// node.kubernetes.io/os is permanent, so that prefix cannot stand here as a whole.
var transientTaints = []string{
	corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable,
	corev1.TaintNodeMemoryPressure, corev1.TaintNodeDiskPressure, corev1.TaintNodePIDPressure,
	corev1.TaintNodeNetworkUnavailable, corev1.TaintNodeOutOfService,
	"node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
	"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler",
	"startup-taint.cluster-autoscaler.kubernetes.io/*", "status-taint.cluster-autoscaler.kubernetes.io/*",
	"ignore-taint.cluster-autoscaler.kubernetes.io/*", "cloud.google.com/impending-node-termination",
	"karpenter.sh/disrupted", "karpenter.sh/disruption", "karpenter.sh/unregistered", "readiness.k8s.io/*",
	"node.cilium.io/agent-not-ready", "ebs.csi.aws.com/agent-not-ready", "efs.csi.aws.com/agent-not-ready",
	"node.cluster.x-k8s.io/uninitialized", "node.cluster.x-k8s.io/outdated-revision",
}

// Transient reports whether the taint marks a state that a node passes through.
func (t Taint) Transient() bool {
	return slices.ContainsFunc(transientTaints, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return t.Key == pattern || open && strings.HasPrefix(t.Key, prefix)
	})
}
