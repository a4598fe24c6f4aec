package kustomize

import (
	"encoding/json"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// uncertaintyField starts the name of each field that a build adds to an object which a missing part could change.
// It is no annotation, because a patch may replace those whole.
const uncertaintyField = "schedlintUncertainty"

// addUncertainty puts a clause on the layer's objects that a selector matches; a nil selector matches all of them.
// It does so with a patch, so that Kustomize itself decides which objects those are.
func (l *layer) addUncertainty(target *types.Selector, clause string) {
	if target == nil {
		target = &types.Selector{}
	}
	l.result.ObjectUncertainties++
	path := "/" + uncertaintyField + strconv.Itoa(l.result.ObjectUncertainties)
	l.uncertainties = append(l.uncertainties, types.Patch{Patch: addOperation(path, clause), Target: target})
}

// addOperation writes a JSON patch that sets one value.
func addOperation[T string | int64](path string, value T) string {
	text, _ := json.Marshal([]map[string]any{{"op": "add", "path": path, "value": value}}) // Both types have a JSON form.
	return string(text)
}

// UncertaintiesOf returns the clauses that a build put on one of its objects.
func UncertaintiesOf(object *yamldoc.Node) []string {
	var clauses []string
	for key, value := range object.Entries() {
		if strings.HasPrefix(key.Text, uncertaintyField) {
			clauses = append(clauses, value.Str())
		}
	}
	return clauses
}
