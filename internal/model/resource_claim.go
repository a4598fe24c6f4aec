package model

import "slices"

// DeviceClassesOf lists the classes that a ResourceClaim or a ResourceClaimTemplate names. The scheduler needs them
// all, even a last choice.
func DeviceClassesOf(claim *Object) []string {
	spec := claim.Root().Get("spec")
	if claim.Kind == "ResourceClaimTemplate" {
		spec = spec.Get("spec")
	}
	var names []string
	for _, request := range spec.Get("devices", "requests").Items() {
		// Up to v1beta1 the name stands in the request itself, and since then under exactly.
		choices := append(slices.Clip(request.Get("firstAvailable").Items()), request, request.Get("exactly"))
		for _, choice := range choices {
			if name := choice.Get("deviceClassName").Str(); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
