package config

import (
	"slices"
	"testing"
)

func TestPatternsGiveATargetForEachMatch(t *testing.T) {
	for name, test := range map[string]struct {
		target string
		want   []string
	}{
		"folders match, less the excluded": {"overlays/prod-*", []string{"overlays/prod-eu ", "overlays/prod-us "}},
		"a match holds all below it":       {"overlays/prod-eu/**", []string{"overlays/prod-eu "}},
		"a path that exists is no pattern": {`"odd[1]"`, []string{"odd[1] "}},
		"no match stays a path":            {"gone/*", []string{"gone/* "}},
		"each file names a release": {
			`{path: site, each: "tenants/**/*.yaml"}`, []string{"site east", "site north", "site south.eu"},
		},
		"a stated name wins": {`{path: site, release: a, each: "tenants/n*"}`, []string{"site a"}},
	} {
		t.Run(name, func(t *testing.T) {
			fs := tree(t, ".", map[string]string{
				FileName:                  "exclude: [overlays/*-old]\nclusters: {prod: {targets: [" + test.target + "]}}",
				"overlays/prod-eu/a.yaml": "", "overlays/prod-us/a.yaml": "", "overlays/prod-old/a.yaml": "",
				"overlays/prod-notes.md": "", "odd[1]/a.yaml": "", "odd1/a.yaml": "",
				"tenants/north.values.yaml": "", "tenants/south.eu.yaml": "", "tenants/east/values.yaml": "",
			})
			config, err := Load(fs, "")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, target := range config.Clusters[0].Targets {
				got = append(got, fs.Name(target.Path)+" "+target.Release)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
