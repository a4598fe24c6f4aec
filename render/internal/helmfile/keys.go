package helmfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A keySet holds the keys that helmfile accepts in one kind of map, by the type of their values.
type keySet struct {
	// noun names the map in messages.
	noun                string
	lists, maps, others []string
}

// The keys are those of helmfile 1.7, and those of 0.x that it has dropped.
var (
	stateKeys = keySet{
		noun:  "a helmfile",
		lists: strings.Fields("values bases helmfiles repositories releases apiVersions hooks"),
		maps:  strings.Fields("environments helmDefaults commonLabels templates missingFileHandlerConfig llm"),
		others: strings.Fields(`helmBinary kustomizeBinary kubeContext namespace chart kubeVersion defaultInherit
			missingFileHandler lockFilePath context`),
	}
	environmentKeys = keySet{
		noun:   "an environment",
		lists:  strings.Fields("values secrets"),
		others: strings.Fields("kubeContext missingFileHandler missingFileHandlerConfig mergeStrategy"),
	}
	releaseKeys = keySet{
		noun: "a release",
		lists: strings.Fields(`values valuesTemplate secrets set setString setTemplate env needs hooks apiVersions
			dependencies jsonPatches strategicMergePatches transformers`),
		maps: strings.Fields("labels missingFileHandlerConfig"),
		others: strings.Fields(`name namespace chart chartPath directory version installed installedTemplate
			condition conditionTemplate inherit missingFileHandler valuesPathPrefix kubeVersion kubeContext
			forceNamespace postRenderer postRendererArgs description verify verifyTemplate keyring enableDNS devel
			wait waitTemplate waitRetries waitForJobs timeout recreatePods force forceConflicts updateStrategy atomic
			rollbackOnFailure cleanupOnFail historyMax createNamespace reuseValues disableOpenAPIValidation
			disableValidation disableValidationOnInstall disableAutoDetectedKubeVersionForDiff unitTests adopt
			insecureSkipTLSVerify plainHttp forceGoGetter skipDeps skipRefresh skipSchemaValidation cascade
			suppressOutputLineRegex suppressDiff deleteWait deleteTimeout syncReleaseLabels takeOwnership serverSide
			trackMode trackTimeout trackLogs trackFailedLogs trackKinds skipKinds trackResources trackFailOnError
			kubedogQPS kubedogBurst helmStuckGrace tillerless tillerNamespace tls tlsCACert tlsKey tlsCert`),
	}
)

func (k keySet) has(key string) bool {
	return slices.Contains(k.lists, key) || slices.Contains(k.maps, key) || slices.Contains(k.others, key)
}

// checkKeys refuses a state whose values have the wrong types. A key that is not known here is only listed, because
// a later helmfile may accept it.
func (r reader) checkKeys(root *yamldoc.Node) error {
	if err := r.checkMap(root, stateKeys); err != nil {
		return err
	}
	for _, spec := range root.Get("environments").Entries() {
		if err := r.checkMap(spec, environmentKeys); err != nil {
			return err
		}
	}
	specs := slices.Clone(root.Get("releases").Items())
	for _, spec := range root.Get("templates").Entries() {
		specs = append(specs, spec)
	}
	for _, spec := range specs {
		if err := r.checkMap(spec, releaseKeys); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) checkMap(spec *yamldoc.Node, keys keySet) error {
	if !spec.IsNull() && !spec.Is(yamldoc.Map) {
		return spec.Errorf("%s must be a map, not %s", keys.noun, spec.Kind)
	}
	for key, value := range spec.Entries() {
		switch {
		case !keys.has(key.Text):
			r.unknowns.list(unknownKey(key, keys))
		case value.IsNull():
		case slices.Contains(keys.lists, key.Text) && !value.Is(yamldoc.List):
			return key.Errorf("%s must be a list, not %s", key.Text, value.Kind)
		case slices.Contains(keys.maps, key.Text) && !value.Is(yamldoc.Map):
			return key.Errorf("%s must be a map, not %s", key.Text, value.Kind)
		}
	}
	return nil
}

func unknownKey(key *yamldoc.Node, keys keySet) model.Unchecked {
	entry := model.Unchecked{
		Code: model.Unsupported, Pos: key.Pos, Help: "remove the key, unless a later version of helmfile accepts it",
		Reason: fmt.Sprintf("%s has no key %q, so it was passed over", keys.noun, key.Text),
	}
	nearest := spelling.Nearest(key.Text, slices.Concat(keys.lists, keys.maps, keys.others))
	if spelling.Close(key.Text, nearest) {
		entry.Help = fmt.Sprintf("did you mean %q?", nearest)
	}
	return entry
}
