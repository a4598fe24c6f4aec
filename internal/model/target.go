package model

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Target is what is rendered and checked as one: a chart with its values, a root kustomization, a
// GitOps release, standard input, or the loose manifests of a folder.
type Target struct {
	Name string
	// Objects lacks CustomResourceDefinitions, which are counted in ObjectCount but never parsed.
	Objects     []*Object
	ObjectCount int
	Templates   []*Template
	// Upgraded are the templates that a chart renders only, or otherwise, when it is upgraded.
	Upgraded  []Upgraded
	Resources Resources
	Unchecked []Unchecked
	// Unchanged says that no changed file affects the target. It is checked with the others, but not reported.
	Unchanged bool

	// Charts are the charts that were rendered for it, in order.
	Charts []*Chart
	// OverlayDir is the absolute path of the folder that Kustomize built, if it built one, and Overlay that
	// of the kustomization file, if the folder has one.
	OverlayDir, Overlay string
	// Release is set if a GitOps object deploys the target.
	Release *Release
	// Environment is the helmfile environment that deploys it, or "". Environments are alternatives to each other.
	Environment string
	// UndeployedValues is the absolute path of a values file beside a chart, if the target comes of that file and
	// nothing deploys it. Such a target is an alternative to every other.
	UndeployedValues string
	// Flags are the assignments that came from a command line or the configuration.
	Flags []Flag
	// Inputs returns the absolute paths of all the files that the target was made from.
	Inputs func() []string
	// OwnInputs is Inputs without the files that only give other releases of the same parent. RenderTrial takes no notice
	// of an edit to those. The first call may take a small build.
	OwnInputs func() []string
	// ChangedInputs are the absolute paths of those changed files of the request that can change the target.
	ChangedInputs []string
	// Editable says where a fix may write values and patches.
	Editable Editable
	// RenderTrial renders the target again as it would be after some changes. Nothing is written.
	RenderTrial func(Trial) *Target
}

// AllTemplates lists the templates, and then those of an upgrade.
func (t *Target) AllTemplates() []*Template {
	all := slices.Clip(t.Templates)
	for _, variant := range t.Upgraded {
		all = append(all, variant.Template)
	}
	return all
}

// Editable says where the values and patches of a target can be written. The sources fill it in, so that
// tracing and fixing need not know the fields of any deployment tool.
type Editable struct {
	// ValuesPaths returns the places in one document of the target's inputs that hold chart values, or could.
	// Use one only if it is absent, a map, or a string that holds a map. One empty path means that the whole
	// document is a values file. A document that must not be edited, such as a Secret, has none.
	ValuesPaths func(document *yamldoc.Node) []yamldoc.Path
	// Kustomizations are the places that accept a new Kustomize patch, the preferred one first.
	Kustomizations []Kustomization
	// Copies are the absolute paths of the folders that stand for remote sources. An edit there deploys nothing.
	Copies []string
}

// A Kustomization locates a map that has Kustomize's fields patches, namePrefix and nameSuffix.
type Kustomization struct {
	// Pos lies in the document that holds the map. With no line, it stands for every document of the file.
	Pos yamldoc.Pos
	// Path leads from the root of the document to the map.
	Path yamldoc.Path
}

// A Release names what deploys a target.
type Release struct {
	Declaration *Object
	// Name tells it from the declaration's other releases.
	Name string
	// Cluster is the configured cluster that it is addressed to, or "" for whichever lists it.
	Cluster string
	// Destination is that of an Argo CD Application, with what a generator fills in. It is nil for other tools.
	Destination *yamldoc.Node
	// Pos is where the user wrote the declaration, as nearly as is known.
	Pos yamldoc.Pos
}

// An Upgraded is a template as an upgrade renders it.
type Upgraded struct {
	*Template
	// Installed is the same template at installation, or nil if there is none then.
	Installed *Template
}

// A Flag is a values assignment such as --set's.
type Flag struct {
	// Name is the flag, and Text its argument.
	Name, Text string
	// Pos is where the configuration gives it, and zero for the command line.
	Pos yamldoc.Pos
}

// A Trial is a set of changes to a target's input.
type Trial struct {
	// Texts replaces files, by their names.
	Texts map[string]string
	// Flags replaces the texts of the target's flags, by their index.
	Flags map[int]string
	// Values are set in the target's charts, over all other values.
	Values []ValueChange
}

// A ValueChange sets one value in one of a target's charts.
type ValueChange struct {
	Chart *Chart
	Path  yamldoc.Path
	Value *yamldoc.Node
}

// DefaultRelease is the name that helm template gives a release if it is told none.
const DefaultRelease = "release-name"

// A Chart tells how a chart was rendered.
type Chart struct {
	// Name is the chart's own name, and Path the absolute path of its folder or archive, if it has one.
	Name, Path string
	// Release is the name that it is installed under.
	Release string
	// Subject stands for the chart in a finding that is about none of its pods.
	Subject *Template
	// Own says that the chart is a folder of this repository, not a copy of someone else's.
	Own bool
	// Values are what the user set, in order. None means that the chart was checked with its defaults.
	Values []*yamldoc.Node
	// SharedValues are the positions, as text, of those Values that other charts are given too.
	SharedValues []string
	// Effective returns all values as the templates see them, without positions.
	Effective func() *yamldoc.Node
	// Mentions returns the values that the text of its templates names.
	Mentions func() []Mention
	// Off lists the keys of the subcharts that are switched off or missing.
	Off []yamldoc.Path
}

// A Mention is a path in the values that a template names.
type Mention struct {
	Path yamldoc.Path
	// OnTolerations says that the word stands in the same line or the next, NearTolerations in the same file.
	OnTolerations, NearTolerations bool
}
