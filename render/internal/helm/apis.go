package helm

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A builtInKind is a kind that the API server serves unasked, in the minor versions from first up to but not
// including removed. removed is 0 if there is no end.
type builtInKind struct {
	name           string
	first, removed int
}

// firstWithoutNewBetas is the minor version of Kubernetes from which a new beta API is off by default.
const firstWithoutNewBetas = 24

var builtInKinds = sync.OnceValue(func() []builtInKind {
	var kinds []builtInKind
	for id, goType := range scheme.Scheme.AllKnownTypes() {
		object, isObject := reflect.New(goType).Interface().(metav1.Object)
		if !isObject || strings.Contains(id.Version, "alpha") {
			continue
		}
		kind := builtInKind{name: id.GroupVersion().String() + "/" + id.Kind}
		if dated, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, kind.first = dated.APILifecycleIntroduced()
		}
		if dated, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, kind.removed = dated.APILifecycleRemoved()
		}
		isOldBeta := kind.first < firstWithoutNewBetas && kind.removed > 0
		if isOldBeta || !strings.Contains(id.Version, "beta") {
			kinds = append(kinds, kind)
		}
	}
	slices.SortFunc(kinds, func(a, b builtInKind) int { return strings.Compare(a.name, b.name) })
	return kinds
})

// servedKinds lists, as GROUP/VERSION/KIND, the built-in kinds of a minor version of Kubernetes.
func servedKinds(minor int) []string {
	var names []string
	for _, kind := range builtInKinds() {
		if kind.first <= minor && (kind.removed == 0 || minor < kind.removed) {
			names = append(names, kind.name)
		}
	}
	return names
}

// maxAssumedAPIs bounds the renders that are spent on a chart which may only lack some APIs.
const maxAssumedAPIs = 6

// renderWithAddOns is for a chart that has failed. Some charts refuse to render unless the cluster has an add-on's
// API, and can then be installed only where it has. So the API that the chart last asked for in vain is assumed,
// for as long as that gets it further. It reports whether the chart rendered.
func (r *rendering) renderWithAddOns(failure error) ([]yamldoc.Document, bool) {
	for range maxAssumedAPIs {
		absent := r.lastAbsentAPI()
		if absent == "" {
			break
		}
		r.assumedAPIs = append(r.assumedAPIs, absent)
		documents, err := r.render(false)
		if err == nil {
			r.result.Unchecked = append(r.result.Unchecked, describeAssumedAPIs(r.describe(failure), r.assumedAPIs))
			return documents, true
		}
	}
	r.assumedAPIs = nil
	return nil, false
}

func describeAssumedAPIs(entry model.Unchecked, assumed []string) model.Unchecked {
	names := strings.Join(assumed, ", ")
	entry.Fatal = false
	entry.Reason = "it was checked as if the cluster had " + names + ", since it fails otherwise: " + entry.Reason
	entry.Help = "if the cluster has that, add " + names + " to `apiVersions` in the inventory"
	return entry
}

// lastAbsentAPI renders the chart, and returns the last API that it asked for and did not find, or "".
func (r *rendering) lastAbsentAPI() string {
	seen, err := r.capabilities()
	if err != nil {
		return ""
	}
	top, err := r.topValues(seen, false)
	if err != nil {
		return ""
	}
	recorder := &apiRecorder{present: seen.APIVersions}
	top["Capabilities"] = struct {
		*chartutil.Capabilities
		APIVersions *apiRecorder
	}{seen, recorder}
	_, _ = engine.Render(r.chart, top) // It is known to fail.
	return recorder.lastAbsent
}

// An apiRecorder stands in for .Capabilities.APIVersions.
type apiRecorder struct {
	present    chartutil.VersionSet
	lastAbsent string
}

// Has is what templates call.
func (a *apiRecorder) Has(apiVersion string) bool {
	if !a.present.Has(apiVersion) {
		a.lastAbsent = apiVersion
	}
	return a.present.Has(apiVersion)
}
