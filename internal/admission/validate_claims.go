package admission

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var resourceClaimsPath = yamldoc.Keys("resourceClaims")

// validateResourceClaims checks that each claim of the pod has one source, and that containers use only those.
// An operator may add claims of its own.
func (r *review) validateResourceClaims() {
	if !IsWholePod(r.template) {
		return
	}
	var names []string
	for i, claim := range r.spec.ResourceClaims {
		path := resourceClaimsPath.Index(i)
		switch {
		case claim.Name == "":
			continue // The whole entry may be a placeholder.
		case slices.Contains(names, claim.Name):
			r.refuse(path.Key("name"), "repeats the name of an earlier claim", "give each claim a name of its own")
		case claim.ResourceClaimName == nil && claim.ResourceClaimTemplateName == nil:
			r.refuse(path, "has neither resourceClaimName nor resourceClaimTemplateName",
				"set one of the two beside its name; since Kubernetes 1.31 they do not stand under source")
		case claim.ResourceClaimName != nil && claim.ResourceClaimTemplateName != nil:
			r.refuse(path, "has both resourceClaimName and resourceClaimTemplateName", "remove one of the two")
		}
		names = append(names, claim.Name)
	}
	for at, c := range Containers(&r.spec) {
		for i, used := range c.Resources.Claims {
			if !slices.Contains(names, used.Name) && r.knowsAllResourceClaims() {
				r.refuse(at.Path("resources", "claims").Index(i).Key("name"),
					fmt.Sprintf("is %q, which the pod's resourceClaims do not list", used.Name),
					"add an entry of that name to resourceClaims")
			}
		}
	}
}

func (r *review) knowsAllResourceClaims() bool {
	isUnknown := func(claim corev1.PodResourceClaim) bool { return claim.Name == "" || model.Unfilled(claim.Name) }
	return !slices.ContainsFunc(r.spec.ResourceClaims, isUnknown) && !r.template.Tree().At(resourceClaimsPath).IsScalar()
}
