package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/model"
)

var (
	// poolLabels hold the name of the pool that a node belongs to.
	poolLabels = []string{
		karpenterPoolLabel, eksGroupLabel, eksctlGroupLabel, gkePoolLabel, aksPoolLabel, kopsGroupLabel,
		"doks.digitalocean.com/node-pool", "k8s.scaleway.com/pool-name", "hcloud/node-group",
	}
	// unstableLabels differ from node to node, or change when one is replaced or upgraded.
	unstableLabels = []string{
		"alpha.eksctl.io/instance-id", "eks.amazonaws.com/nodegroup-image", "eks.amazonaws.com/sourceLaunchTemplate*",
		"k8s.io/cloud-provider-aws", "karpenter.sh/do-not-sync-taints", "doks.digitalocean.com/node-id",
		"doks.digitalocean.com/version",
		"kubernetes.azure.com/node-image-version", "kubernetes.azure.com/consolidated-additional-properties",
		"kubernetes.azure.com/kubelet-identity-client-id", "nvidia.com/gfd.timestamp", "*.node.kubevirt.io/*",
		"feature.node.kubernetes.io/cpu-*", "feature.node.kubernetes.io/kernel-*",
		"feature.node.kubernetes.io/system-*",
	}
	// launchLabels describe the machine that Karpenter last chose. It may choose another next time.
	launchLabels = []string{
		"*kubernetes.io/instance-type", "*kubernetes.io/arch", "*/zone", "*/zone-id", karpenterCapacityType,
		karpenterAWS + "/instance-*", autoModeGroup + "/instance-*", karpenterAzure + "/sku-*",
	}
	// locationLabels may differ between the nodes of one pool.
	locationLabels = []string{"*/zone", "*/zone-id", "*/region"}
	// identifier matches a value that looks generated, such as an instance ID.
	identifier = regexp.MustCompile(`[0-9a-f]{8}|\d{6}`)
)

// firstMatch returns the first of the patterns that matches the key.
func firstMatch(patterns []string, key string) (string, bool) {
	for _, pattern := range patterns {
		if model.MatchPattern(pattern, key) {
			return pattern, true
		}
	}
	return "", false
}

// A condenser reduces the nodes of a dump, which show one moment, to the nodes and pools that will last.
type condenser struct {
	notes *notes
	// perNode holds the label keys whose value identifies one node.
	perNode                      map[string]bool
	droppedTaints, droppedLabels map[string]bool
}

// condense returns the declared nodes and pools unchanged, followed by those that it makes from Node objects.
func condense(nodes []*model.Node, notes *notes) []*model.Node {
	var entries, dumped []*model.Node
	for _, node := range nodes {
		if node.Dumped {
			dumped = append(dumped, node)
		} else {
			entries = append(entries, node)
		}
	}
	if len(dumped) == 0 {
		return entries
	}
	c := condenser{
		notes:         notes,
		perNode:       perNodeLabels(dumped),
		droppedTaints: map[string]bool{},
		droppedLabels: map[string]bool{},
	}
	groups := map[string][]*model.Node{}
	for _, node := range dumped {
		c.dropTransientState(node)
		key := c.groupKey(node)
		groups[key] = append(groups[key], node)
	}
	entries = c.entries(entries, groups)
	c.noteDropped("dropped transient taints", c.droppedTaints)
	c.noteDropped("dropped labels that change from node to node, which may now be anything", c.droppedLabels)
	notes.add("a dump lacks the pools that are scaled to zero; add them by hand, or import their definitions")
	return entries
}

func (c *condenser) noteDropped(what string, dropped map[string]bool) {
	if len(dropped) > 0 {
		c.notes.add("%s: %s", what, strings.Join(slices.Sorted(maps.Keys(dropped)), ", "))
	}
}

// entries turns each group of dumped nodes into a pool, or into a node if the group is one node that will last. It
// returns them after the declared entries.
func (c *condenser) entries(declared []*model.Node, groups map[string][]*model.Node) []*model.Node {
	var nodes, pools []*model.Node
	var hostnames []string
	taken := map[string]bool{}
	for _, node := range declared {
		taken[node.Name] = true
	}
	for key, group := range groups {
		if node := group[0]; len(group) == 1 && !isReplaceable(node) {
			c.dropLabels(node, unstableLabels)
			nodes = append(nodes, node)
			taken[node.Name] = true
			hostnames = append(hostnames, cmp.Or(node.Labels[corev1.LabelHostname], node.Name))
			delete(groups, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		pool := c.pool(groups[key])
		pool.Name = unusedName(pool.Name, func(name string) bool { return taken[name] })
		// A pod that is pinned by hostname to one of the named nodes must not seem to fit a pool.
		setChoice(pool, corev1.LabelHostname, model.LabelChoice{Any: true, Except: hostnames})
		pools = append(pools, pool)
		taken[pool.Name] = true
		c.notes.add("pools have no maxNodes, so that scaling changes nothing; state it to have replicas counted")
	}
	condensed := slices.Concat(nodes, pools)
	slices.SortFunc(condensed, func(a, b *model.Node) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Concat(declared, condensed)
}

// perNodeLabels finds the keys whose value is always the node's name, or an identifier that no two nodes share.
func perNodeLabels(nodes []*model.Node) map[string]bool {
	perNode := map[string]bool{}
	seen := map[[2]string]bool{}
	for _, node := range nodes {
		for key, value := range node.Labels {
			if _, met := perNode[key]; !met {
				perNode[key] = !slices.Contains(poolLabels, key)
			}
			label := [2]string{key, value}
			if seen[label] || !identifiesNode(value, node) {
				perNode[key] = false
			}
			seen[label] = true
		}
	}
	perNode[corev1.LabelHostname] = true
	return perNode
}

func identifiesNode(value string, node *model.Node) bool {
	isHostname := value != "" && value == node.Labels[corev1.LabelHostname]
	return value == node.Name || isHostname || identifier.MatchString(value)
}

// dropTransientState removes the cordon, the transient taints and the limits on attached volumes.
func (c *condenser) dropTransientState(node *model.Node) {
	if node.Unschedulable {
		node.Unschedulable = false
		c.droppedTaints[corev1.TaintNodeUnschedulable] = true
	}
	node.Taints = slices.DeleteFunc(node.Taints, func(taint model.Taint) bool {
		if taint.Transient() {
			c.droppedTaints[taint.Key] = true
		}
		return taint.Transient()
	})
	slices.SortFunc(node.Taints, func(a, b model.Taint) int { return cmp.Compare(a.String(), b.String()) })
	maps.DeleteFunc(node.Capacity, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return strings.HasPrefix(string(name), corev1.ResourceAttachableVolumesPrefix)
	})
}

// dropLabels turns the labels that match the patterns into late labels. A pod that selects one of them then gets
// no false error.
func (c *condenser) dropLabels(node *model.Node, patterns []string) {
	for key := range node.Labels {
		if pattern, ok := firstMatch(patterns, key); ok {
			delete(node.Labels, key)
			node.LateLabels = append(node.LateLabels, pattern)
			c.droppedLabels[pattern] = true
		}
	}
}

func poolLabelOf(node *model.Node) (key, name string) {
	for _, key := range poolLabels {
		if name := node.Labels[key]; name != "" {
			return key, name
		}
	}
	return "", ""
}

// isReplaceable reports whether the node belongs to a pool or a cloud. Its name will then not last, even if no
// other node is the same.
func isReplaceable(node *model.Node) bool {
	key, _ := poolLabelOf(node)
	// k3s and RKE2 set the instance type to their own name, even outside a cloud.
	hasCloudType := !slices.Contains([]string{"", "k3s", "rke2"}, node.Labels[corev1.LabelInstanceTypeStable])
	return key != "" || hasCloudType
}

// groupKey returns a text that is the same for all the nodes that belong in one pool.
func (c *condenser) groupKey(node *model.Node) string {
	if key, name := poolLabelOf(node); key != "" {
		return fmt.Sprintf("%q %q %d %q", key, name, len(node.Taints), node.Taints)
	}
	lasting := maps.Clone(node.Labels)
	maps.DeleteFunc(lasting, func(key, _ string) bool {
		_, isUnstable := firstMatch(unstableLabels, key)
		_, isLocation := firstMatch(locationLabels, key)
		return isUnstable || isLocation || c.perNode[key]
	})
	cpu := node.Capacity[corev1.ResourceCPU]
	resourceNames := slices.Sorted(maps.Keys(node.Capacity))
	return fmt.Sprintf("%d %q %q %d %q", len(node.Taints), node.Taints, lasting, cpu.MilliValue(), resourceNames)
}

func (c *condenser) pool(members []*model.Node) *model.Node {
	pool := newPool(poolName(members[0]), members[0].Pos, model.Unbounded)
	pool.Taints = members[0].Taints
	pool.Capacity = largestCapacity(members)
	patterns := slices.Clone(unstableLabels)
	if key, _ := poolLabelOf(members[0]); key == karpenterPoolLabel {
		c.notes.add(
			"Karpenter's nodes show only what it last launched, " +
				"so their size is left out; its NodePools make a better inventory",
		)
		patterns = append(patterns, launchLabels...)
		pool.Capacity = nil
	}
	values := map[string][]string{}
	for _, node := range members {
		delete(node.Labels, corev1.LabelHostname)
		c.droppedLabels[corev1.LabelHostname] = true
		c.dropLabels(node, patterns)
		pool.LateLabels = distinct(append(pool.LateLabels, node.LateLabels...))
		for key, value := range node.Labels {
			values[key] = append(values[key], value)
		}
	}
	for key := range values {
		if c.perNode[key] {
			pool.LateLabels = append(pool.LateLabels, key)
			c.droppedLabels[key] = true
		} else {
			setChoice(pool, key, model.LabelChoice{Values: values[key], Optional: len(values[key]) < len(members)})
		}
	}
	return pool
}

func poolName(node *model.Node) string {
	_, name := poolLabelOf(node)
	name = cmp.Or(name, node.Labels["pool"], node.Labels["nodepool"], node.Labels["node-pool"])
	for _, key := range labelKeys(node) {
		if role, ok := strings.CutPrefix(key, rolePrefix); ok {
			name = cmp.Or(name, role)
		}
	}
	for _, taint := range node.Taints {
		name = cmp.Or(name, taint.Value, taint.Key)
	}
	return cmp.Or(name, "workers")
}

// largestCapacity returns the most of each resource that any member has, so that a pod which fits a member fits
// the pool.
func largestCapacity(members []*model.Node) corev1.ResourceList {
	largest := corev1.ResourceList{}
	for _, node := range members {
		if node.Capacity == nil {
			return nil
		}
		for name, quantity := range node.Capacity {
			if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
				quantity = roundUp(quantity)
			}
			if most, ok := largest[name]; !ok || quantity.Cmp(most) > 0 {
				largest[name] = quantity
			}
		}
	}
	// A basic resource that is unbounded on one member is unbounded in the pool.
	for _, node := range members {
		for _, name := range basicResources {
			if _, stated := node.Capacity[corev1.ResourceName(name)]; !stated {
				delete(largest, corev1.ResourceName(name))
			}
		}
	}
	return largest
}

// roundUp adds at most a sixty-fourth to a measured size, because machines of one type differ by a few pages.
func roundUp(quantity resource.Quantity) resource.Quantity {
	const mebibyte = 1 << 20
	size := quantity.Value()
	if size <= 0 || size%mebibyte == 0 {
		return quantity
	}
	nextPowerOfTwo := int64(1) << bits.Len64(uint64(size))
	step := max(nextPowerOfTwo/128, mebibyte)
	if rounded := (size/step + 1) * step; rounded > size {
		return *resource.NewQuantity(rounded, resource.BinarySI)
	}
	return quantity
}
