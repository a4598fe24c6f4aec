package inventory

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var autoModePools = []string{"general-purpose", "system"}

// autoModeState is what the documents have shown so far about the built-in pools of EKS Auto Mode.
type autoModeState struct {
	// poolsStated says that eksctl or Terraform has listed which built-in pools are enabled.
	poolsStated bool
	// defaultClassUser is a pool that uses the NodeClass "default", or nil.
	defaultClassUser *model.Node
}

// addAutoModePools adds the named built-in pools, except those that the input holds as NodePool objects.
func addAutoModePools(l *loader, names []string, pos yamldoc.Pos) {
	l.autoMode.poolsStated = true
	for _, name := range autoModePools {
		if !slices.Contains(names, name) || hasNodePool(l.input, name) {
			continue
		}
		pool := newPool(name, pos, model.Unbounded)
		setLabels(pool, map[string]string{karpenterCapacityType: "on-demand", corev1.LabelArchStable: "amd64"})
		setChoice(pool, autoModeGroup+"/instance-category", oneOf("c", "m", "r"))
		generations := model.LabelChoice{Any: true, Above: new(int64(4))}
		setChoice(pool, autoModeGroup+"/instance-generation", generations)
		if name == "system" {
			setChoice(pool, corev1.LabelArchStable, oneOf("amd64", "arm64"))
			addTaints(pool, noSchedule("CriticalAddonsOnly", "", pos))
		}
		addKarpenterPool(l, pool, nodeClassRef{autoModeGroup, "NodeClass", "default"})
	}
}

func hasNodePool(in *input, name string) bool {
	return in.find(karpenterGroup, "NodePool", name) != nil
}

// assumeAutoModePools adds both built-in pools if nothing says which are enabled, but a NodePool uses the
// NodeClass "default". EKS creates that class only together with a built-in pool.
func assumeAutoModePools(l *loader) {
	user := l.autoMode.defaultClassUser
	givenAsObject := slices.ContainsFunc(autoModePools, func(name string) bool { return hasNodePool(l.input, name) })
	if user == nil || l.autoMode.poolsStated || givenAsObject {
		return
	}
	l.notes.addToReports("added EKS Auto Mode's built-in pools, general-purpose and system; " +
		"if one is off, give the other's NodePool")
	addAutoModePools(l, autoModePools, user.Pos)
}
