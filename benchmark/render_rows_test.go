//go:build bench

package benchmark_test

// renderRows compare a lint with the program that only renders the same input.
func renderRows() []row {
	helm := command{program: "helm", args: []string{"template", "chart"}}
	kustomize := command{program: "kustomize", args: []string{"build", "prod"}}
	return []row{
		{
			name: "chart", work: "An ordinary chart (about 20 templates)", against: "`helm template`", maxRatio: 0.8,
			setUp: func(f folder) (command, command) { return passing(f.shopChart(0), "chart"), helm },
		},
		{
			name: "chart-crds", work: "A chart with 1 MB of CRDs among its templates",
			against: "`helm template`", maxRatio: 0.3,
			setUp: func(f folder) (command, command) { return passing(f.shopChart(1e6), "chart"), helm },
		},
		{
			name: "overlay", work: "An ordinary overlay (50 workloads)", against: "`kustomize build`", maxRatio: 1,
			setUp: func(f folder) (command, command) { return passing(f.overlay(0), "prod"), kustomize },
		},
		{
			name: "overlay-crds", work: "An overlay with 5 MB of CRDs", against: "`kustomize build`", maxRatio: 0.15,
			setUp: func(f folder) (command, command) { return passing(f.overlay(5e6), "prod"), kustomize },
		},
		{
			name: "prefix-overlay", work: "50 Deployments under an overlay with only `namePrefix` and `namespace`, warm",
			against: "`kustomize build`", maxRatio: 1,
			setUp: func(f folder) (command, command) {
				ours := passing(f.prefixOverlay(), "prod")
				ours.isWarm = true
				return ours, kustomize
			},
		},
	}
}
