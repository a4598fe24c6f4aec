package gitops_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/overlay"
)

func fluxKustomization(spec string) string { return fromSource("GitRepository", "flux-system", spec) }

func fromSource(kind, name, spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps",
		"sourceRef: {kind: "+kind+", name: "+name+"}\n"+spec)
}

func sourceObject(kind, name, spec string) string {
	return object("source.toolkit.fluxcd.io/v1", kind, name, spec)
}

func TestFluxKustomization(t *testing.T) {
	const overlay = "-- apps/kustomization.yaml --\n"
	const loose = "-- apps/a.yaml --\n" + manifest + "-- apps/deep/b.yml --\n" + manifest + "-- apps/.github/c.yaml --\n" +
		manifest
	run(t, []scenario{{
		name: "its fields become edits",
		yaml: fluxKustomization(`
path: ./apps
targetNamespace: ns
nameSuffix: -s
components: [../spot]
images: [{name: a, newTag: 1.10}]
commonMetadata: {labels: {a: b}, annotations: {c: d}}
patches: [{patch: x}]
patchesStrategicMerge: [{kind: Job}]
patchesJson6902: [{target: {name: a}, patch: [{op: remove}]}]`),
		files: overlay,
		want: "kustomize apps {nameSuffix:-s,namespace:ns,labels:[{pairs:{a:b}}],commonAnnotations:{c:d}," +
			"patches:[{patch:x},{patch:{kind:Job}},{patch:[{op:remove}],target:{name:a}}]," +
			"images:[{name:a,newTag:1.10}],components:[../spot]}",
	}, {
		name: "a patch of the wrong type is named",
		yaml: fluxKustomization("path: apps\npatches: [{patch: {kind: Job}}]"), files: overlay,
		want: "kustomize apps\nfatal parse-failure: patch must be a string, not a map\nuncertain",
	}, {
		name: "a generated kustomization has every manifest, and takes a kustomization whole",
		yaml: fluxKustomization("path: ./apps"),
		files: loose + "-- apps/own/kustomization.yaml --\n-- apps/own/d.yaml --\n" + manifest +
			"-- apps/values.yaml --\na: 1\n-- apps/e.json --\n" + manifest,
		want: "kustomize apps of apps/a.yaml apps/deep/b.yml apps/own",
	}, {
		name: ".sourceignore may exclude all and let some back in",
		yaml: fluxKustomization("path: ./apps"), files: loose + "-- .sourceignore --\n/*\r\n!/apps/deep/\r\n",
		want: "kustomize apps of apps/deep/b.yml",
	}, {
		name: "a source's ignore replaces the defaults",
		yaml: fluxKustomization("path: ./apps") + sourceObject("GitRepository", "flux-system", "ignore: deep/"), files: loose,
		want: "kustomize apps of apps/.github/c.yaml apps/a.yaml",
	}, {
		name: "a folder with no manifest deploys nothing",
		yaml: fluxKustomization("path: ./apps"), files: "-- apps/README.md --\n",
	}, {
		name: "the root is tried before the declaring file's ancestors",
		yaml: fluxKustomization("path: ./apps"), at: "k8s/cluster/app.yaml",
		files: overlay + "-- k8s/apps/kustomization.yaml --\n",
		want:  "kustomize apps",
	}, {
		name: "a path may start below the root",
		yaml: fromSource("OCIRepository", "fleet", "path: ./apps"), at: "k8s/cluster/app.yaml",
		files: "-- k8s/apps/kustomization.yaml --\n",
		want:  "kustomize k8s/apps",
	}, {
		name: "a path with an unknown variable says so",
		yaml: fluxKustomization("path: ./apps/${ENV}"), files: overlay,
		want: "unchecked missing-values: the path ./apps/${ENV} holds a variable with no known value",
	}, {
		name: "another cluster's kubeConfig leaves it uncertain",
		yaml: fluxKustomization("path: ./apps\nkubeConfig: {secretRef: {name: a}}"), files: overlay,
		want: "kustomize apps\nuncertain",
	}, {
		name: "a ResourceSet is listed",
		yaml: object("fluxcd.controlplane.io/v1", "ResourceSet", "a", "resources: [{kind: HelmRelease}]"),
		want: "unchecked unsupported: the templates of a ResourceSet are not expanded",
	}})
}

func TestWhetherASourceIsThisCheckout(t *testing.T) {
	const bootstrap = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, " +
		"namespace: flux-system}, spec: {url: 'ssh://git@git.invalid/me/fleet'}}"
	const rootOverlay, notHere = "-- kustomization.yaml --\n",
		"unchecked remote-source: the path . of https://git.invalid/x/podinfo is not in this checkout"
	other := func(spec string) string {
		return fromSource("GitRepository", "other", spec) +
			sourceObject("GitRepository", "other", "url: https://git.invalid/x/podinfo")
	}
	generator := func(steps string) string {
		return "-- generator.yaml --\n" +
			object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g",
				"artifacts: [{name: apps, copy: ["+steps+"]}]")
	}
	run(t, []scenario{
		{name: "the bootstrap source's root is", yaml: fluxKustomization(""), want: "kustomize . of app.yaml"},
		{
			name: "an unknown repository's root is, if it has a kustomization", yaml: other(""), files: rootOverlay,
			want: "kustomize .",
		},
		{
			name: "patches for an unknown repository's root prove nothing", yaml: other("patches: [{patch: x}]"),
			files: rootOverlay, want: "kustomize . {patches:[{patch:x}]}\nuncertain",
		},
		{name: "an unknown repository's root is not, without one", yaml: other(""), want: notHere},
		{
			name: "the root of another than the bootstrap repository is not", yaml: other("") + bootstrap, files: rootOverlay,
			want: notHere,
		},
		{
			name: "the root of another than the git remote is not", yaml: other(""), files: rootOverlay + remoteOrigin,
			want: notHere,
		},
		{
			name: "an artifact's root is not", yaml: fromSource("OCIRepository", "crds", ""), files: rootOverlay,
			want: "unchecked remote-source: the path . of OCIRepository crds is not in this checkout",
		},
		{
			name: "a fork of the bootstrap repository is", files: rootOverlay, want: "kustomize .",
			yaml: fromSource("GitRepository", "a", "") +
				sourceObject("GitRepository", "a", "url: https://git.invalid/you/Fleet.git") + bootstrap,
		},
		{
			name: "a common path of another repository may be", yaml: other("path: ./kustomize") + bootstrap,
			files: "-- kustomize/kustomization.yaml --\n",
			want: "kustomize kustomize\nunchecked remote-source: https://git.invalid/x/podinfo seems to be another " +
				"repository, " +
				"whose ./kustomize may differ from this checkout's\nuncertain",
		},
		{
			name: "a deep path is, whatever the URL", yaml: other("path: a/b/c") + bootstrap,
			files: "-- a/b/c/kustomization.yaml --\n", want: "kustomize a/b/c",
		},
		{
			name: "a generated artifact is the folder that was copied",
			yaml: fromSource("ExternalArtifact", "apps", "path: ./live"), want: "kustomize apps/prod",
			files: "-- apps/prod/kustomization.yaml --\n" +
				generator("{from: '@r/apps/base/**', to: '@artifact/base/'}, {from: '@r/apps/prod/**', to: '@artifact/live/'}"),
		},
		{
			name: "a generated artifact with files laid over it is built from both places",
			yaml: fromSource("ExternalArtifact", "apps", "path: ./prod"),
			files: "-- apps/prod/kustomization.yaml --\n" +
				generator("{from: '@r/apps/prod/', to: '@artifact/'}, {from: '@r/x.yaml', to: '@artifact/prod/a.yaml'}"),
			want: "kustomize apps/prod",
		},
	})
}

func TestSubstitution(t *testing.T) {
	const inline, both = "{substitute: {A: a, EMPTY: ''}}",
		"{substitute: {A: a}, substituteFrom: [{kind: ConfigMap, name: c}, {kind: Secret, name: s}]}"
	const exempt = "metadata: {annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}, name: '${A}'}"
	configMap := stored("ConfigMap", "c", `data: {A: x, B: "b\n", C: x}`)
	sealed := object("bitnami.com/v1alpha1", "SealedSecret", "s", "encryptedData: {C: AgB}")
	tests := []struct{ name, postBuild, beside, text, want string }{
		{"a variable is filled in", inline, "", "${A} ${A^^} ${A:=d}", "a A a"},
		{"a default serves for an unset or empty variable", inline, "", "${B:=d} ${EMPTY:-e} ${B:=${A}}", "d e a"},
		{"an unset variable stays as written", inline, "", "${B} ${B:0:2} ${C:=${B}}", "${B} ${B:0:2} ${C:=${B}}"},
		{"only braces mark a variable, and a second dollar escapes", inline, "", "$A $${A} $$ $", "$A ${A} $ $"},
		{"what is no expression stays", inline, "", "${a b} ${A} ${", "${a b} a ${"},
		{"an object may opt out", inline, "", exempt, exempt},
		{"with no variables nothing happens", "{}", "", "${B:=d}", "${B:=d}"},
		{"the strategy Always applies defaults", "{substituteStrategy: Always}", "", "${B:=d}", "d"},
		{
			"later sources win, inline ones last", both, configMap + stored("Secret", "s", "data: {C: Yw==}"),
			"${A}${B}${C} ${D:=d}", "abc d",
		},
		{"with a source missing no default is trusted", both, configMap, "${B} ${D:=d}", "b ${D:=d}"},
		{
			"an encrypted source hides only its own keys", both,
			configMap + stored("Secret", "s", "stringData: {C: 'ENC[AES256_GCM,data:x]'}"), "${C:=d} ${D:=d}", "${C:=d} d",
		},
		{"a sealed source hides only its own keys", both, configMap + sealed, "${C} ${D:=d}", "${C} d"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			releases, _ := scenario{yaml: fluxKustomization("postBuild: "+tt.postBuild) + tt.beside}.releases(t)
			got := tt.text
			if substitute := releases[0].Sources[0].(overlay.Source).Substitute; substitute != nil {
				var err error
				got, err = substitute(yamldoc.Document{File: &yamldoc.File{}, Text: tt.text})
				must(t, err)
			}
			if got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAMissingSourceOfVariablesIsAwaited(t *testing.T) {
	yaml := fluxKustomization("postBuild: {substituteFrom: [{kind: ConfigMap, name: a}, {kind: Secret, name: b}]}")
	if releases, _ := (scenario{yaml: yaml + stored("ConfigMap", "a", "")}).releases(t); releases[0].MissingObjects != 1 {
		t.Errorf("it lacks %d objects, want only the Secret", releases[0].MissingObjects)
	}
}
