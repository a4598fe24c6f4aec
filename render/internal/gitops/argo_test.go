package gitops_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

func application(spec string) string {
	return object("argoproj.io/v1alpha1", "Application", "app", spec)
}

// fromPath is an Application with one git source, whose further fields start on line 8.
func fromPath(path, rest string) string {
	return application("source:\n  repoURL: https://git.invalid/team/deploy.git\n  path: " + path + "\n" + indent(rest))
}

const remoteOrigin = "-- .git/config --\n[remote \"origin\"]\n\turl = git@git.invalid:me/fleet.git\n"

func TestApplicationSources(t *testing.T) {
	run(t, []scenario{{
		name: "a kustomization wins over a chart in the same folder",
		yaml: fromPath("charts/web", ""), files: chartWeb + "-- charts/web/kustomization.yaml --\n",
		want: "kustomize charts/web",
	}, {
		name:  "a helm block picks the chart",
		yaml:  fromPath("charts/web", "helm: {releaseName: r, namespace: ns}"),
		files: chartWeb + "-- charts/web/kustomization.yaml --\n",
		want:  "helm ns/r charts/web",
	}, {
		name: "a block of defaults picks nothing",
		yaml: fromPath("charts/web", "directory: {recurse: false, jsonnet: {}}"), files: chartWeb,
		want: "helm /app charts/web",
	}, {
		name: "a plugin is never run",
		yaml: fromPath("charts/web", "plugin: {}"), files: chartWeb,
		want: "unchecked unsupported: charts/web is rendered by a config management plugin, which is never run",
	}, {
		name: "a path that is not here is in another repository, whose password is not shown",
		yaml: application("source: {repoURL: 'https://me:hunter2@git.invalid/x', path: deploy}"),
		want: "unchecked remote-source: the path deploy of https://git.invalid/x is not in this checkout",
	}, {
		name: "a chart in another repository still gives its values",
		yaml: fromPath("chart", "helm: {valuesObject: {a: 1}}"),
		want: `
helm /app
values {a:1} at app.yaml:8
unchecked remote-source: the path chart of https://git.invalid/team/deploy.git is not in this checkout`,
	}, {
		name: "a path cannot leave the checkout",
		yaml: fromPath("../outside", ""), files: "-- ../outside/a.yaml --\n" + manifest,
		want: "unchecked remote-source: the path ../outside of https://git.invalid/team/deploy.git is not in this checkout",
	}, {
		name: "a path may start below the root",
		yaml: fromPath("web", ""), at: "deploy/apps/app.yaml", files: "-- deploy/web/a.yaml --\n" + manifest,
		want: "files deploy/web/a.yaml",
	}, {
		name: "the root of a repository that is none of the remotes is not this one",
		yaml: fromPath(".", ""), files: remoteOrigin + "-- kustomization.yaml --\n",
		want: "unchecked remote-source: the path . of https://git.invalid/team/deploy.git is not in this checkout",
	}, {
		name: "a path that is here is this checkout whatever the remotes say",
		yaml: fromPath("charts/web", ""), files: remoteOrigin + chartWeb,
		want: "helm /app charts/web",
	}, {
		name: "remote charts are named as helm pull names them",
		yaml: application(`
sources:
- {repoURL: 'https://charts.invalid', chart: a, targetRevision: 1.10}
- {repoURL: registry.invalid/charts, chart: b, targetRevision: '*'}
- {repoURL: 'oci://registry.invalid:5000/charts/c', path: ., targetRevision: 1.0.0_7}`),
		want: `
helm /app https://charts.invalid a 1.10
helm /app oci://registry.invalid/charts b
helm /app oci://registry.invalid:5000/charts c 1.0.0+7`,
	}, {
		name: "override files patch the source, the Application's own last",
		yaml: fromPath("charts/web", "helm: {releaseName: a, valueFiles: [gone.yaml]}"),
		files: chartWeb + `
-- charts/web/.argocd-source.yaml --
helm: {releaseName: b, namespace: ns, valueFiles: null}
-- charts/web/.argocd-source-app.yaml --
helm: {releaseName: c}`,
		want: "helm ns/c charts/web",
	}, {
		name: "kustomize options become edits",
		yaml: fromPath("web", `
kustomize:
  namespace: ns
  namePrefix: p-
  images: ['old=registry:5000/new:2', 'other:3']
  replicas: [{name: web, count: '4'}]
  commonLabels: {app: $ARGOCD_APP_NAME}
  components: [../spot, ../gone]
  ignoreMissingComponents: true
  patches: [{patch: x, target: {kind: Deployment}}]`),
		files: "-- web/kustomization.yaml --\n-- spot/kustomization.yaml --\n",
		want: "kustomize web {namePrefix:p-,namespace:ns,labels:[{pairs:{app:app},includeSelectors:true}]," +
			"patches:[{patch:x,target:{kind:Deployment}}]," +
			"images:[{name:old,newName:registry:5000/new,newTag:2},{name:other,newTag:3}]," +
			"replicas:[{name:web,count:4}],components:[../spot]}",
	}})
}

func TestApplicationDirectories(t *testing.T) {
	const tree = "-- web/a.yaml --\n" + manifest + "-- web/b.json --\n" + manifest + "-- web/deep/c.yml --\n" + manifest +
		"-- web/values.yaml --\na: 1\n-- web/skip.yaml --\n# +argocd:skip-file-rendering\n" + manifest
	run(t, []scenario{
		{name: "only the top level counts", yaml: fromPath("web", ""), files: tree, want: "files web/a.yaml web/b.json"},
		{
			name: "recurse goes below", yaml: fromPath("web", "directory: {recurse: true}"), files: tree,
			want: "files web/a.yaml web/b.json web/deep/c.yml",
		},
		{
			name: "a star crosses slashes, and exclude beats include", files: tree,
			yaml: fromPath("web", "directory: {recurse: true, include: '{*.yml,*.yaml}', exclude: 'a.*'}"),
			want: "files web/deep/c.yml",
		},
		{
			name: "Jsonnet is listed", yaml: fromPath("web", ""), files: "-- web/a.jsonnet --\n",
			want: "unchecked unsupported: web/a.jsonnet is Jsonnet, which is not evaluated",
		},
	})
}

func TestApplicationValues(t *testing.T) {
	const values = chartWeb + "-- charts/web/env/a.yaml --\na: 1\n-- charts/web/env/b.yaml --\nb: 1\n" +
		"-- shared/app.yaml --\nc: 1\n"
	withReference := func(options string) string {
		return application("sources:\n- {repoURL: 'https://charts.invalid', chart: web, helm: " + options +
			"}\n- {repoURL: 'https://git.invalid/x', ref: values}")
	}
	run(t, []scenario{{
		name: "files come first, then inline values, then parameters, and each keeps its line",
		yaml: fromPath("charts/web", `
helm:
  parameters: [{name: s, value: '1', forceString: true}, {name: t, value: 'a,b'}, {name: u, value: '{a,b}'}]
  fileParameters: [{name: f, path: env/a.yaml}]
  values: |
    d: 1
  valueFiles: [env/a.yaml, /shared/$ARGOCD_APP_NAME.yaml]`),
		files: values,
		want: `
helm /app charts/web
values {a:1} at charts/web/env/a.yaml:1
values {c:1} at shared/app.yaml:1
values {d:1} at app.yaml:12
--set t=a\,b
--set u={a,b}
--set-string s=1
--set-literal f=a: 1`,
	}, {
		name: "valuesObject replaces values",
		yaml: fromPath("charts/web", "helm: {values: 'a: 1', valuesObject: {b: 1}}"), files: values,
		want: "helm /app charts/web\nvalues {b:1} at app.yaml:8",
	}, {
		name:  "a variable that is not Argo CD's stays",
		yaml:  fromPath("charts/web", "helm: {parameters: [{name: a, value: '${POOL}-$$-${ARGOCD_APP_NAME}'}]}"),
		files: values,
		want:  "helm /app charts/web\n--set a=${POOL}-$-app",
	}, {
		name: "a pattern leaves a named file its own place",
		yaml: fromPath("charts/web", "helm: {valueFiles: ['env/*.yaml', env/a.yaml]}"), files: values,
		want: "helm /app charts/web\nvalues {b:1} at charts/web/env/b.yaml:1\nvalues {a:1} at charts/web/env/a.yaml:1",
	}, {
		name: "a missing file is fatal",
		yaml: fromPath("charts/web", "helm: {valueFiles: [prod.yaml]}"), files: values,
		want: "helm /app charts/web\nfatal missing-values: the values file prod.yaml is not in the repository\nuncertain",
	}, {
		name: "a missing file may be ignored",
		yaml: fromPath("charts/web", "helm: {valueFiles: [prod.yaml], ignoreMissingValueFiles: true}"), files: values,
		want: "helm /app charts/web",
	}, {
		name:  "a file outside the checkout is not read",
		yaml:  fromPath("charts/web", "helm: {valueFiles: [../../../private.yaml]}"),
		files: values + "-- ../private.yaml --\na: 1\n",
		want: "helm /app charts/web\nfatal missing-values: the values file ../../../private.yaml is not in the " +
			"repository\nuncertain",
	}, {
		name:  "encrypted and remote files leave it uncertain",
		yaml:  fromPath("charts/web", "helm: {valueFiles: [secret.yaml, 'https://x.invalid/v.yaml?token=t']}"),
		files: values + "-- charts/web/secret.yaml --\na: ENC[AES256_GCM,data:x]\n",
		want: `
helm /app charts/web
unchecked missing-values: the values at https://x.invalid/v.yaml are not on disk
unchecked missing-values: the values in charts/web/secret.yaml are encrypted
uncertain`,
	}, {
		name: "a field of the wrong type is named",
		yaml: fromPath("charts/web", "helm: {valueFiles: env/a.yaml, values: '[a]'}"), files: values,
		want: `
helm /app charts/web
fatal parse-failure: valueFiles must be a list, not a string
fatal parse-failure: values must be a map, not a list
uncertain`,
	}, {
		name: "a reference starts at the root, and other files are inside the remote chart",
		yaml: withReference("{valueFiles: [ha.yaml, $values/shared/app.yaml]}"), files: values,
		want: "helm /app https://charts.invalid web\nchart's ha.yaml\nvalues {c:1} at shared/app.yaml:1",
	}, {
		name: "a referenced file whose folder is here is missing",
		yaml: withReference("{valueFiles: [$values/shared/ap.yaml]}"), files: values,
		want: "helm /app https://charts.invalid web\nfatal missing-values: the values file $values/shared/ap.yaml is not " +
			"in the repository\nuncertain",
	}, {
		name: "a referenced file whose folder is not here is remote, even if it may be ignored",
		yaml: withReference("{valueFiles: [$values/other/a.yaml], ignoreMissingValueFiles: true}"), files: values,
		want: `
helm /app https://charts.invalid web
unchecked missing-values: the values file other/a.yaml of https://git.invalid/x is not in this checkout
uncertain`,
	}, {
		name: "a reference to no source is fatal",
		yaml: withReference("{valueFiles: [$valus/shared/app.yaml]}"), files: values,
		want: "helm /app https://charts.invalid web\nfatal missing-values: no source of the Application has `ref: valus`\n" +
			"uncertain",
	}})
}

func TestApplicationDestination(t *testing.T) {
	clusters := []model.Cluster{
		{Name: "a", Server: "https://kubernetes.default.svc"}, {Name: "b", Server: "https://kubernetes.default.svc"},
		{Name: "c", Server: "https://c.invalid:6443"},
	}
	for _, tt := range []struct{ name, destination, want string }{
		{"a cluster is known by name", "{name: a}", "a"},
		{"a cluster is known by server", "{server: 'https://c.invalid:6443/'}", "c"},
		{"of clusters with one server, the one being checked is meant", "{name: in-cluster}", "b"},
		{"an unknown destination is no configured cluster", "{name: d}", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			yaml := application("source: {repoURL: u, chart: c}\ndestination: " + tt.destination)
			if releases, _ := (scenario{yaml: yaml, clusters: clusters,
				cluster: "b"}).releases(t); releases[0].Cluster != tt.want {
				t.Errorf("got %q, want %q", releases[0].Cluster, tt.want)
			}
		})
	}
}
