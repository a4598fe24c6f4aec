package inventory

import (
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// statedSettings holds the cluster's settings as the documents in schedlint's own format state them.
type statedSettings struct {
	// values has only its settings filled in, and no nodes.
	values model.Inventory
	// first maps the path of each single-valued setting to the place where it was first stated.
	first map[string]*yamldoc.Node
	// hasLateLabels says that lateLabels was stated, even if as an empty list.
	hasLateLabels bool
}

func (s *statedSettings) has(path string) bool { return s.first[path] != nil }

// read adds the settings of one document. Lists add up, and other settings must agree with earlier documents.
func (s *statedSettings) read(r *reader, root *yamldoc.Node) {
	if s.record(r, root, "kubernetesVersion") {
		version := r.Text(root, "kubernetesVersion")
		if !versionPattern.MatchString(version) {
			r.Fail(root.Get("kubernetesVersion"),
				"kubernetesVersion must be a version such as 1.34 or v1.34.3, not %q", version)
		}
		s.values.KubernetesVersion = version
	}
	if s.record(r, root, "provider") {
		provider := r.OneOf(root, "provider", string(model.EKS), string(model.GKE), string(model.AKS))
		s.values.Provider = model.Provider(provider)
	}
	if s.record(r, root, "complete") {
		s.values.Complete = r.Bool(root, "complete", false)
	}
	if s.record(r, root, "storageComplete") {
		s.values.StorageComplete = r.Bool(root, "storageComplete", false)
	}
	s.values.APIVersions = append(s.values.APIVersions, r.Texts(root, "apiVersions")...)
	s.values.LateLabels = append(s.values.LateLabels, r.Texts(root, "lateLabels")...)
	if !root.Get("lateLabels").IsNull() {
		s.hasLateLabels = true
	}
	s.readAdmissionPlugins(r, root)
}

func (s *statedSettings) readAdmissionPlugins(r *reader, root *yamldoc.Node) {
	section := root.Get("admission")
	r.CheckKeys(section, "admission", admissionKeys)
	readPlugin := func(key string, enabled *bool) {
		if s.record(r, root, "admission", key) {
			*enabled = r.Bool(section, key, false)
		}
	}
	admission := &s.values.Admission
	readPlugin("extendedResourceToleration", &admission.ExtendedResourceToleration)
	readPlugin("podNodeSelector", &admission.PodNodeSelector)
	readPlugin("podTolerationRestriction", &admission.PodTolerationRestriction)
}

// record reports whether the document states a single-valued setting. It refuses a value that contradicts an
// earlier one.
func (s *statedSettings) record(r *reader, root *yamldoc.Node, keys ...string) bool {
	value := root.Get(keys...)
	if value.IsNull() {
		return false
	}
	if s.first == nil {
		s.first = map[string]*yamldoc.Node{}
	}
	path := strings.Join(keys, ".")
	first := s.first[path]
	if first == nil {
		s.first[path] = value
	} else if !sameSetting(first, value) {
		r.Fail(value, "%s is %q here but %q at %s; the files of one inventory describe one cluster",
			path, value.Text, first.Text, first.Pos)
	}
	return true
}

// sameSetting compares booleans by their meaning, so that yes equals true, and other values by their text.
func sameSetting(first, second *yamldoc.Node) bool {
	if first.IsTrue() != second.IsTrue() {
		return false
	}
	return second.Kind == yamldoc.Bool || first.Text == second.Text
}
