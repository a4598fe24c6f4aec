package cli

import (
	"testing"
)

func TestExplain(t *testing.T) {
	runExamples(t, smallCluster, []example{
		{"a short name", "explain sts/cold", 0,
			says("can run on 1 of 4 nodes", "does not match disk=ssd", "DefaultTolerationSeconds", "!broken")},
		{"a namespace, a plural and a group", "explain default/StatefulSets.apps/cold cold.yaml", 0, nil},
		{"a stranded workload gets its finding", "explain deploy/broken", 1,
			says("cannot be scheduled", "error[no-matching-node]", "1 error")},
		{"a waived workload still fails", "explain deploy/waived", 1,
			says("does not tolerate gpu:NoSchedule (nodes.yaml:5)", "1 waived")},
		{"too many replicas", "explain sts/three", 1, says("only 2 of its 3 replicas")},
		{"a daemon that wants no node", "explain ds/disks --nodes pools.yaml", 0, says("selects no node")},
		{"an unknown workload lists the near ones", "explain deploy/cold", 2,
			says("the nearest: default/StatefulSet/cold\n")},
		{"no workload", "explain", 2, says("explain needs a workload")},
	})
}
