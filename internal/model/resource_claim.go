package model

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A ResourceClaim asks for devices. It holds just the names of their classes, for every version of the API.
type ResourceClaim struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec ResourceClaimSpec `json:"spec"`
}

// A ResourceClaimTemplate gives each pod that names it a ResourceClaim of its own.
type ResourceClaimTemplate struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Spec ResourceClaimSpec `json:"spec"`
	} `json:"spec"`
}

// A ResourceClaimSpec lists the devices that a claim asks for.
type ResourceClaimSpec struct {
	Devices struct {
		Requests []deviceRequest `json:"requests"`
	} `json:"devices"`
}

type deviceRequest struct {
	// DeviceClassName stands here up to v1beta1, and under exactly since.
	DeviceClassName string         `json:"deviceClassName"`
	Exactly         deviceChoice   `json:"exactly"`
	FirstAvailable  []deviceChoice `json:"firstAvailable"`
}

type deviceChoice struct {
	DeviceClassName string `json:"deviceClassName"`
}

// DeviceClasses lists the classes that the claim names. The scheduler needs them all, even a last choice.
func (s *ResourceClaimSpec) DeviceClasses() []string {
	var names []string
	for _, request := range s.Devices.Requests {
		for _, choice := range append([]deviceChoice{{request.DeviceClassName}, request.Exactly}, request.FirstAvailable...) {
			if choice.DeviceClassName != "" {
				names = append(names, choice.DeviceClassName)
			}
		}
	}
	return names
}
