package argocd

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/overlay"
)

func (s *argoSource) kustomization() {
	options := s.Field(s.node, "kustomize", yamldoc.Map)
	edits := types.Kustomization{
		Namespace:         options.Get("namespace").Str(),
		NamePrefix:        options.Get("namePrefix").Str(),
		NameSuffix:        options.Get("nameSuffix").Str(),
		CommonAnnotations: options.Get("commonAnnotations").StringMap(),
		Labels:            s.commonLabels(options),
		Replicas:          s.replicas(options),
		Patches:           s.Patches(options),
		Components:        s.Components(options, s.folder.Path),
	}
	for _, image := range s.Items(options, "images") {
		edits.Images = append(edits.Images, parseImage(s.expand(image.Str())))
	}
	charts := kustomize.ChartSettings{
		KubeVersion: options.Get("kubeVersion").Str(), APIVersions: options.Get("apiVersions").Strings(),
		Helm4: true, LiveAPIs: true,
	}
	edited := kustomize.Overlay{Dir: s.folder.Path, Edits: &edits, Charts: charts}
	s.Sources = append(s.Sources, overlay.Source{Overlay: edited})
}

func (s *argoSource) commonLabels(options *yamldoc.Node) []types.Label {
	pairs := options.Get("commonLabels").StringMap()
	if len(pairs) == 0 {
		return nil
	}
	for key, value := range pairs {
		pairs[key] = s.expand(value)
	}
	return []types.Label{{
		Pairs:            pairs,
		IncludeSelectors: !options.Get("labelWithoutSelector").IsTrue(),
		IncludeTemplates: options.Get("labelIncludeTemplates").IsTrue(),
	}}
}

func (s *argoSource) replicas(options *yamldoc.Node) []types.Replica {
	var replicas []types.Replica
	for _, item := range s.Items(options, "replicas") {
		count, err := strconv.ParseInt(item.Get("count").Str(), 10, 64)
		if err != nil {
			s.Fail(item, model.ParseFailure, "the count of replicas must be a whole number", "correct the count")
			continue
		}
		replicas = append(replicas, types.Replica{Name: item.Get("name").Str(), Count: count})
	}
	return replicas
}

// parseImage reads an argument of `kustomize edit set image`: [OLD=]NAME[:TAG][@DIGEST].
func parseImage(text string) types.Image {
	old, name, renamed := strings.Cut(text, "=")
	if !renamed {
		name = old
	}
	var image types.Image
	name, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		image.NewTag = name[colon+1:]
		name = name[:colon]
	}
	image.Name = name
	if renamed {
		image.Name = old
		image.NewName = name
	}
	return image
}
