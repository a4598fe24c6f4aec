package workloads

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (d *draft) readClaims() {
	for _, c := range d.layout.claims {
		if !c.when.all(d.scope) || c.unless.any(d.scope) {
			continue
		}
		scopes := []scope{d.scope}
		if c.at != nil {
			scopes = nil
			for _, base := range d.all(c.at) {
				scopes = append(scopes, scope{d.scope.root, base})
			}
		}
		for _, s := range scopes {
			for _, template := range s.all(c.template) {
				d.addClaim(template.value, template.path.String())
			}
			d.addClaim(c.assemble(s))
		}
	}
	if name := d.layout.defaultClaim; name != "" && len(d.Claims) == 0 && indexByName(d.get(volumes).Items(), name) < 0 {
		d.addClaim(yamldoc.FromValue(map[string]any{"spec": map[string]any{}}, d.At.Pos), name)
	}
}

// assemble makes a claim of the parts that an operator keeps apart, named after the map that holds
// them. It is nil if none is set.
func (c *claimLayout) assemble(s scope) (claim *yamldoc.Node, name string) {
	for _, part := range []struct {
		from *pattern
		to   []string
	}{
		{c.spec, []string{"spec"}},
		{c.storageClass, []string{"spec", "storageClassName"}},
		{c.size, []string{"spec", resources, "requests", "storage"}},
	} {
		if at := s.one(part.from); !at.value.IsEmpty() {
			claim = put(claim, at.key, at.value, part.to...)
			name = cmp.Or(name, at.path[:len(at.path)-min(1, len(at.path))].String())
		}
	}
	return claim, name
}

// addClaim keeps a claim template. A value of a wrong type is left out, which can only widen the
// volumes that fit, and a claim whose class cannot be read is not judged at all.
func (d *draft) addClaim(tree *yamldoc.Node, fallbackName string) {
	if !tree.Is(yamldoc.Map) || tree.IsEmpty() {
		return
	}
	claim := new(corev1.PersistentVolumeClaim)
	mismatches := yamldoc.Decoder{}.Decode(tree, claim)
	if slices.ContainsFunc(mismatches, func(m yamldoc.Mismatch) bool { return yamldoc.Keys("spec", "storageClassName").HasPrefix(m.Path) }) {
		return
	}
	claim.Name = cmp.Or(claim.Name, fallbackName)
	claim.Namespace = d.object.Namespace
	at := yamldoc.Keys("volumeClaimTemplates").Index(len(d.Claims)).Key("spec")
	d.notePlaceholders(at, tree.Get("spec"), func(path yamldoc.Path) bool { return !path.HasPrefix(at.Key(resources)) })
	d.Claims = append(d.Claims, model.Claim{Value: claim, Tree: tree})
}
