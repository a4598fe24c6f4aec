package helmfile

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Release is one entry of `releases` that is switched on. Its values are read only by Read.
type Release struct {
	Name, Namespace string
	// Pos is where it is written, as nearly as is known.
	Pos yamldoc.Pos

	state *state
	// spec holds its fields after inheritance, with their templates not yet rendered.
	spec     *yamldoc.Node
	identity releaseIdentity
	reader   reader
	// sharedValues are the entries of its `values` that a release of another chart has too.
	sharedValues []*yamldoc.Node
}

// releaseIdentity is what a template sees as .Release.
type releaseIdentity struct {
	Name, Namespace, Chart, ChartVersion, KubeContext string
	Labels                                            map[string]string
}

// releaseData is what the templates of a release and of its values files see.
type releaseData struct {
	stateData
	Release            releaseIdentity
	KubeContext, Chart string
}

func (s *state) releaseData() releaseData {
	data := releaseData{stateData: s.environment.stateData()}
	data.Namespace = s.spec.Get("namespace").Str()
	data.KubeContext = s.spec.Get("kubeContext").Str()
	data.Chart = s.spec.Get("chart").Str()
	return data
}

// addReleases adds the releases of one state. A fault in one of them does not keep the others from being checked.
func (e *evaluator) addReleases(stateReader reader, s *state, selectors []selector) {
	type key struct{ kubeContext, namespace, name string }
	seen := map[key]bool{}
	templates := newInheritance(s.spec)
	data := s.releaseData()
	inherited := stateReader.unknowns.handDown()
	for _, written := range s.spec.Get("releases").Items() {
		release := &Release{Pos: written.Pos, state: s, reader: stateReader}
		release.reader.unknowns = inherited.handDown()
		isOn, err := release.settle(written, templates, data)
		if chart := release.localChart(release.identity.Chart); chart != "" {
			e.result.Charts = append(e.result.Charts, chart)
		}
		switch id := (key{release.identity.KubeContext, release.Namespace, release.Name}); {
		case err != nil:
			release.reader.unknowns.fail(err)
		case !isOn || !isSelected(selectors, release.identity.Labels):
		default:
			if seen[id] {
				release.reader.unknowns.fail(release.Pos.Errorf("the release %s is declared twice", release.Name))
			}
			seen[id] = true
			e.result.Releases = append(e.result.Releases, release)
		}
		stateReader.unknowns.list(release.reader.unknowns.Unchecked...)
	}
}

// settle works out the release's name, chart and labels, and reports whether it is switched on.
func (r *Release) settle(written *yamldoc.Node, templates *inheritance, data releaseData) (bool, error) {
	var err error
	r.spec, err = templates.apply(written)
	if err != nil {
		return false, err
	}
	r.reader.hasPrepareHook = hasPrepareHook(r.state.spec) || hasPrepareHook(r.spec)
	data.Release, err = r.renderIdentity(data)
	if err != nil {
		return false, err
	}
	r.applyOverrides(data.Release)
	r.Pos = r.writtenAt(written)
	if r.identity.Chart == "" {
		return false, r.Pos.Errorf("the release %s has no chart", r.Name)
	}
	if installed, err := r.isInstalled(data); err != nil || !installed {
		return false, err
	}
	return r.meetsCondition(data)
}

// maxRenderings is how often helmfile renders the fields of a release, which may refer to each other.
const maxRenderings = 6

func (r *Release) renderIdentity(data releaseData) (releaseIdentity, error) {
	labels := yamldoc.Merge(r.spec.Get("labels"), r.state.spec.Get("commonLabels"))
	chart := cmp.Or(r.spec.Get("chart"), r.spec.Get("directory"))
	kubeContext := cmp.Or(r.spec.Get("kubeContext").Str(), r.state.spec.Get("helmDefaults", "kubeContext").Str())
	var failure error
	identityBy := func(text func(*yamldoc.Node) string) releaseIdentity {
		identity := releaseIdentity{
			Name: text(r.spec.Get("name")), Namespace: text(r.spec.Get("namespace")), Chart: text(chart),
			ChartVersion: text(r.spec.Get("version")), KubeContext: kubeContext, Labels: map[string]string{},
		}
		for key, value := range labels.Entries() {
			identity.Labels[key.Text] = text(value)
		}
		return identity
	}
	data.Release = identityBy((*yamldoc.Node).Str)
	for range maxRenderings {
		next := identityBy(func(field *yamldoc.Node) string {
			rendered, err := r.reader.renderScalar(r.state.dir, field, data)
			failure = cmp.Or(failure, err)
			return strings.TrimSpace(rendered.Str())
		})
		if failure != nil || reflect.DeepEqual(next, data.Release) {
			return next, failure
		}
		data.Release = next
	}
	return data.Release, r.Pos.Errorf("the templates in the fields of a release refer to each other without end")
}

// applyOverrides sets the release's identity, with what the top level of the state overrides.
func (r *Release) applyOverrides(identity releaseIdentity) {
	identity.Namespace = cmp.Or(r.state.spec.Get("namespace").Str(), identity.Namespace)
	identity.KubeContext = cmp.Or(r.state.spec.Get("kubeContext").Str(), identity.KubeContext)
	identity.Chart = cmp.Or(r.state.spec.Get("chart").Str(), identity.Chart)
	identity.Labels = maps.Clone(identity.Labels)
	identity.Labels["name"] = identity.Name
	identity.Labels["namespace"] = identity.Namespace
	identity.Labels["chart"] = path.Base(identity.Chart)
	r.identity = identity
	r.Name = identity.Name
	r.Namespace = identity.Namespace
}

// writtenAt finds the line of a release in a rendered state file, if just one line of the file gives its name.
func (r *Release) writtenAt(written *yamldoc.Node) yamldoc.Pos {
	if !written.File.Rendered {
		return written.Pos
	}
	source, err := r.reader.files.Text(written.File.Name)
	if err != nil {
		return written.Pos
	}
	nameLine, err := regexp.Compile(`(?m)- \{?name: *["']?` + regexp.QuoteMeta(r.Name) + `["']?\s*(,|#|$)`)
	if err != nil {
		return written.Pos
	}
	start := max(0, strings.Index(source.Text, "\nreleases:"))
	matches := nameLine.FindAllStringIndex(source.Text[start:], 2)
	if len(matches) != 1 {
		return yamldoc.Pos{File: source}
	}
	return source.PosAt(start + matches[0][0] + len("- "))
}

func (r *Release) isInstalled(data releaseData) (bool, error) {
	field := cmp.Or(r.spec.Get("installedTemplate"), r.spec.Get("installed"))
	if field == nil {
		return true, nil
	}
	field, err := r.reader.renderScalar(r.state.dir, field, data)
	if err != nil || r.reader.unknowns.noteDecision(field.Text, field.Pos) {
		return true, err
	}
	value := yamldoc.First(&yamldoc.File{Text: field.Text})
	if !value.IsNull() && !value.Is(yamldoc.Bool) {
		return false, field.Errorf("the release %s must have true or false for installed", r.Name)
	}
	return value.IsTrue(), nil
}

// meetsCondition reports whether the state value that `condition` names is true.
func (r *Release) meetsCondition(data releaseData) (bool, error) {
	field, err := r.reader.renderScalar(r.state.dir, r.spec.Get("conditionTemplate"), data)
	field = cmp.Or(field, r.spec.Get("condition"))
	if field == nil || err != nil {
		return true, err
	}
	condition := strings.TrimSpace(field.Text)
	if condition == "true" || condition == "false" {
		return condition == "true", nil
	}
	keys := strings.Split(condition, ".")
	if keys[len(keys)-1] != "enabled" {
		return false, field.Errorf("the condition %s must end in .enabled", condition)
	}
	parent, _ := getOrNil(strings.Join(keys[:len(keys)-1], "."), data.Values).(map[string]any)
	if parent == nil {
		return false, field.Errorf("the condition %s names state values that do not exist", condition)
	}
	if text, isText := parent["enabled"].(string); isText {
		return r.reader.unknowns.noteDecision(text, field.Pos), nil
	}
	return parent["enabled"] == true, nil
}
