//go:build bench

package benchmark_test

// manifestRows show how a lint of plain files grows with the workloads and the nodes.
func manifestRows() []row {
	const count = 5000
	plain := func(f folder) command { return passing(f.deployments("apps", count), "apps") }
	return []row{
		{
			name: "deployments", work: "5,000 Deployments in 500 files, 50 nodes", maxMiB: 100,
			setUp: func(f folder) (command, command) { return plain(f), command{} },
		},
		{
			name: "many-nodes", work: "The same against 5,000 nodes in 20 groups", against: "50 nodes", maxRatio: 1.5,
			setUp: func(f folder) (command, command) {
				f.inventory(manyNodes, 5000)
				return passing(count, "--nodes", manyNodes, "apps"), plain(f)
			},
		},
		{
			name: "tenfold", work: "Ten times the Deployments", against: "5,000 Deployments", maxRatio: 11, maxMiB: 600,
			setUp: func(f folder) (command, command) {
				return passing(f.deployments("more-apps", 10*count), "more-apps"), plain(f)
			},
		},
		affinityRow("affinity", "need or avoid another", halfLinkedApp),
		affinityRow("affinity-both", "need one other and avoid a third", linkedApp),
		{
			name: "small-file", work: "One small file", against: "`schedlint --version`", maxRatio: 1.3,
			setUp: func(f folder) (command, command) {
				f.inventory(fewNodes, 5)
				f.write("app.yaml", f.expand("deployment", newApp(0)))
				return passing(1, "app.yaml"), command{args: []string{"--version"}}
			},
		},
	}
}

func affinityRow(name, relation string, appAt func(int) app) row {
	const count = 5000
	return row{
		name: name, work: "5,000 Deployments that each " + relation, against: "no such terms", maxRatio: 1.5,
		setUp: func(f folder) (command, command) {
			// In a configured cluster, all of them see each other.
			f.write(".schedlint.yaml", "clusters: {linked: {targets: [linked]}, unlinked: {targets: [unlinked]}}\n")
			f.apps("linked", count, appAt)
			f.apps("unlinked", count, unlinkedApp)
			return passing(count, "--cluster", "linked"), passing(count, "--cluster", "unlinked")
		},
	}
}
