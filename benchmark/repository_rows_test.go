//go:build bench

package benchmark_test

import (
	"fmt"
	"strings"
	"time"
)

const untainted = "untainted.yaml"

// failing is a cold run of schedlint on releases that each have one error.
func failing(templates int, args ...string) command {
	return command{args: args, want: &counts{Templates: templates, Errors: templates}}
}

// failingRows compare a run in which every release fails with the same run on nodes that have no taint.
func failingRows() []row {
	newRow := func(name, layout string, write func(folder, int) int) row {
		return row{
			name: name, work: "150 releases that all fail, in " + layout, against: "no taint",
			maxRatio: 3, allowance: time.Second,
			setUp: func(f folder) (command, command) {
				f.untaintedInventory(untainted)
				templates := write(f, 150)
				return failing(templates, "."), passing(templates, "--nodes", untainted, ".")
			},
		}
	}
	return []row{
		newRow("failing-flux", "a Flux tree", folder.fluxTree),
		newRow("failing-apps", "an app of apps", folder.appOfApps),
		newRow("failing-appset", "an ApplicationSet", folder.applicationSet),
	}
}

// growthRows compare some work with a tenth of it.
func growthRows() []row {
	newRow := func(name, what string, small int, setUp func(f folder, size int) command) row {
		return row{
			name: name, work: fmt.Sprintf("%d %s", 10*small, what), against: fmt.Sprint(small, " of them"), maxRatio: 13,
			setUp: func(f folder) (command, command) {
				sized := func(size int) command {
					dir := fmt.Sprint(size)
					f.in(dir).inventory(fewNodes, 50)
					c := setUp(f.in(dir), size)
					c.dir = dir
					return c
				}
				return sized(10 * small), sized(small)
			},
		}
	}
	return []row{
		newRow("more-findings", "findings in a Flux tree", 40, func(f folder, size int) command {
			return failing(f.fluxTree(size), ".")
		}),
		newRow("more-fixes", "fixes in a Flux tree, by `--fix`", 10, func(f folder, size int) command {
			want := &counts{Templates: f.fluxTree(size), Fixed: size}
			return command{args: []string{"--fix", "."}, want: want, before: func() { f.fluxTree(size) }}
		}),
		newRow("more-clusters", "clusters that share 40 targets", 4, func(f folder, size int) command {
			f.clusters(size, "clusters", "services")
			return passing(size*(f.fluxTree(20)+f.sharedBases(20)), "check")
		}),
		newRow("more-nodes", "unlike nodes under `impact --each-node`", 50, func(f folder, size int) command {
			f.unlikeNodes(fewNodes, size)
			return passing(f.deployments("apps", 500), "impact", "--each-node", "apps")
		}),
	}
}

// unlikeNodes writes an inventory in which no two nodes have the same capacity, so that each must be tried.
func (f folder) unlikeNodes(name string, count int) {
	text := f.inventoryText(count)
	for i := range count {
		text = strings.Replace(text, "cpu: 96,", fmt.Sprintf("cpu: %dm,", 96_000+i), 1)
	}
	f.write(name, text)
}

// warmRows compare a run after a small change with a run on an empty cache.
func warmRows() []row {
	newRow := func(name, change string, edit func(f folder, run int)) row {
		return row{
			name: name, work: "800 targets, warm, with " + change + " changed", against: "cold", maxRatio: 0.1, maxMiB: 300,
			setUp: func(f folder) (command, command) {
				f.untaintedInventory(fewNodes)
				cold := passing(f.mixedRepository(800), ".")
				warm := cold
				warm.isWarm = true
				run := 0
				warm.before = func() {
					run++
					edit(f, run)
				}
				return warm, cold
			},
		}
	}
	return []row{
		newRow("warm-file", "one file", func(f folder, run int) {
			edited := pinnedApps("flux", 1)[0]
			edited.Replicas = 1 + run
			f.write("flux/product-00/"+edited.Name+"/release.yaml", f.expand("flux/release", edited))
		}),
		newRow("warm-nodes", "only the inventory", func(f folder, run int) {
			taint := fmt.Sprintf("  - {name: new, taints: [dedicated=run-%d:NoSchedule]}\n", run)
			f.write(fewNodes, taintLine.ReplaceAllString(f.inventoryText(50), "")+taint)
		}),
	}
}
