package inventory

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

const (
	eksGroupLabel   = "eks.amazonaws.com/nodegroup"
	eksCapacityType = "eks.amazonaws.com/capacityType"
	eksComputeType  = model.ComputeTypeLabel
)

func labelManagedGroup(pool *model.Node, name, capacityType model.LabelChoice) {
	setChoice(pool, eksGroupLabel, name)
	setChoice(pool, eksCapacityType, capacityType)
	setDefault(pool, eksComputeType, absent)
	addCloudLabels(pool, []string{"eks.amazonaws.com/*"}, awsLabels)
}

func labelWindows(pool *model.Node) {
	setLabel(pool, corev1.LabelOSStable, "windows")
	setDefault(pool, corev1.LabelWindowsBuild, anyValue)
}
