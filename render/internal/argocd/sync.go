package argocd

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

var (
	// hookPhases are the values of Argo CD's own annotation for which it runs a hook.
	hookPhases = []string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}
	// helmEvents are those of Helm's annotation for which it applies an object. It runs no test and no rollback.
	helmEvents = []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete", "crd-install",
	}
)

// isSkipped reports whether an object is a hook that Argo CD never runs, whichever tool rendered it.
func isSkipped(object *model.Object) bool {
	annotations := object.Root().Get("metadata", "annotations")
	own := annotations.Get("argocd.argoproj.io/hook")
	helm := annotations.Get("helm.sh/hook")
	switch {
	case listsAny(own, hookPhases...):
		return false
	case listsAny(own, "Skip"):
		return true
	}
	return (own != nil || helm != nil) && !listsAny(helm, helmEvents...)
}

// listsAny reports whether a list with commas holds one of the words.
func listsAny(list *yamldoc.Node, words ...string) bool {
	return slices.ContainsFunc(strings.Split(list.Str(), ","), func(item string) bool {
		return slices.Contains(words, strings.TrimSpace(item))
	})
}

// addManagedNamespace adds the namespace that Argo CD creates, if the Application gives it labels or annotations.
// Those can decide its pods' selectors and tolerations.
func (b builder) addManagedNamespace(policy *yamldoc.Node) {
	metadata := policy.Get("managedNamespaceMetadata")
	isCreated := slices.Contains(policy.Get("syncOptions").Strings(), "CreateNamespace=true")
	if isCreated && !metadata.IsEmpty() && b.Namespace != "" {
		b.Sources = append(b.Sources, managedNamespace{name: b.Namespace, metadata: metadata})
	}
}

// A managedNamespace is the source of one Namespace.
type managedNamespace struct {
	name     string
	metadata *yamldoc.Node
}

func (managedNamespace) Summary(*files.FS) source.Summary { return source.Summary{} }

func (n managedNamespace) Build(env source.Env) *source.Output {
	text, _ := json.Marshal(map[string]any{ // Maps of strings always have a JSON form.
		"apiVersion": "v1", "kind": "Namespace",
		"metadata": map[string]any{
			"name": n.name, "labels": n.metadata.Get("labels").StringMap(),
			"annotations": n.metadata.Get("annotations").StringMap(),
		},
	})
	file := &yamldoc.File{Name: env.Target, Text: string(text), Rendered: true}
	out := &source.Output{}
	out.Add(env.Parser.Parse(yamldoc.Split(file), env.Namespace))
	return out
}
