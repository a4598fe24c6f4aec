package workloads

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (b *templateBuilder) readClaims() {
	for _, c := range b.layout.claims {
		if !c.condition.holds(b.scope) {
			continue
		}
		scopes := []scope{b.scope}
		if c.at != nil {
			scopes = nil
			for _, base := range b.scope.all(c.at) {
				scopes = append(scopes, scope{b.scope.root, base})
			}
		}
		for _, s := range scopes {
			for _, template := range s.all(c.template) {
				b.addClaim(template.value, template.path.String())
			}
			b.addClaim(c.assemble(s))
		}
	}
	b.addDefaultClaim()
}

// addDefaultClaim adds the claim that the operator makes if there is no other, and no volume of its name.
func (b *templateBuilder) addDefaultClaim() {
	name := b.layout.defaultClaim
	if name == "" || len(b.template.Claims) > 0 {
		return
	}
	if indexByName(b.spec.get(volumes).Items(), name) < 0 {
		b.addClaim(yamldoc.FromValue(map[string]any{"spec": map[string]any{}}, b.template.At.Pos), name)
	}
}

// assemble makes a claim from the parts that an operator keeps as separate fields. The claim is named after the
// map that holds them. It is nil if no part is set.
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
			name = cmp.Or(name, at.parentPath().String())
		}
	}
	return claim, name
}

// addClaim adds a claim template. A value of a wrong type is left out, which can only let more volumes fit. If the
// storage class cannot be read, the claim is not checked at all.
func (b *templateBuilder) addClaim(tree *yamldoc.Node, fallbackName string) {
	if !tree.Is(yamldoc.Map) || tree.IsEmpty() {
		return
	}
	claim := new(corev1.PersistentVolumeClaim)
	mismatches := yamldoc.Decoder{}.Decode(tree, claim)
	classPath := yamldoc.Keys("spec", "storageClassName")
	if slices.ContainsFunc(mismatches, func(m yamldoc.Mismatch) bool { return classPath.HasPrefix(m.Path) }) {
		return
	}
	claim.Name = cmp.Or(claim.Name, fallbackName)
	claim.Namespace = b.reader.object.Namespace
	at := yamldoc.Keys("volumeClaimTemplates").Index(len(b.template.Claims)).Key("spec")
	isNotSize := func(path yamldoc.Path) bool { return !path.HasPrefix(at.Key(resources)) }
	b.notePlaceholders(at, tree.Get("spec"), isNotSize)
	b.template.Claims = append(b.template.Claims, model.Claim{Value: claim, Tree: tree})
}
