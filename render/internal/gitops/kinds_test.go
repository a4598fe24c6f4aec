package gitops_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

func TestDeclares(t *testing.T) {
	tests := []struct {
		name, yaml        string
		declares, folders bool
	}{
		{"an Application with a source does", application("source: {repoURL: u, path: p}"), true, true},
		{"a patch to an Application does not", application("source: {targetRevision: main}"), false, false},
		{
			"another group's Application does not", object("app.k8s.io/v1beta1", "Application", "a", "source: {repoURL: u}"),
			false, false,
		},
		{"a patch to an ApplicationSet does not", applicationSet("generators: [{list: {}}]"), false, false},
		{"Flux's Kustomization does", fluxKustomization(""), true, true},
		{
			"Kustomize's Kustomization does not",
			object("kustomize.config.k8s.io/v1beta1", "Kustomization", "a", "sourceRef: {name: a}"), false, false,
		},
		{"a HelmRelease with a chartRef does", helmRelease("chartRef: {kind: OCIRepository, name: a}"), true, false},
		{"a HelmRelease with only values does not", helmRelease("values: {a: 1}"), false, false},
		{"a HelmRelease with only a version does not", helmRelease("chart: {spec: {version: 1.0.0}}"), false, false},
		{"k3s's HelmChart does", k3sObject("HelmChart", "chart: a"), true, false},
		{"Flux's HelmChart does not", sourceObject("HelmChart", "a", "chart: a"), false, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			o := objectsIn(t, &yamldoc.File{Text: tt.yaml})[0]
			declaration := declarationOf(o)
			declares := declaration != nil
			folders := declares && declaration.DeploysFolders
			if declares != tt.declares || folders != tt.folders {
				t.Errorf("declares is %v and folders %v, want %v and %v", declares, folders, tt.declares, tt.folders)
			}
		})
	}
}
