package inventory

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	karpenterGroup        = "karpenter.sh"
	karpenterPoolLabel    = "karpenter.sh/nodepool"
	karpenterCapacityType = "karpenter.sh/capacity-type"
	// The API groups of the node classes, which are also the domains of each provider's labels.
	karpenterAWS   = "karpenter.k8s.aws"
	karpenterAzure = "karpenter.azure.com"
	autoModeGroup  = "eks.amazonaws.com"
	ebsZoneLabel   = "topology.ebs.csi.aws.com/zone"
)

// karpenterAliases maps each alias to the label that Karpenter treats it as.
var karpenterAliases = map[string]string{
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	ebsZoneLabel:                        corev1.LabelTopologyZone,
}

type nodeClassRef struct{ group, kind, name string }

// karpenterImporter reads NodePools, including those of EKS Auto Mode.
var karpenterImporter = importer{
	kinds: objectReaders{{karpenterGroup, "NodePool"}: readNodePool},
	allows: func(_ *input, object *model.Object) bool {
		return strings.HasSuffix(object.Kind, "NodeClass") ||
			object.Is(karpenterGroup, "NodeClaim") || object.Is(karpenterGroup, "NodeOverlay")
	},
	finish: assumeAutoModePools,
}

func readNodePool(l *loader, object *model.Object) {
	pool, class := nodePoolFrom(l, object)
	addNodePool(l, pool, class)
}

// nodePoolFrom returns what a NodePool states, without what Karpenter adds.
func nodePoolFrom(l *loader, object *model.Object) (*model.Node, nodeClassRef) {
	spec := l.Map(object.Root(), "spec")
	template := l.Map(spec, "template", "spec")
	if template == nil {
		l.FailAt(object.Pos, "a NodePool needs a spec.template.spec")
	}
	pool := newPool(l.objectName(object), object.Pos, karpenterLimit(l, spec))
	class := readNodeClassRef(l, template)
	l.readLabels(pool, l.Map(spec, "template", "metadata"), "labels")
	l.widenPlaceholders(pool)
	for _, requirement := range l.Maps(template, "requirements") {
		key := l.Required(requirement, "key", "a requirement")
		l.checkLabel(requirement.Pos, key)
		addRequirement(l, pool, cmp.Or(karpenterAliases[key], key), karpenterRequirement(l.reader, requirement))
	}
	if runsWindows(l.input, class) {
		setDefault(pool, corev1.LabelOSStable, oneOf("windows"))
	}
	// The startupTaints are not read, because pods need not tolerate them.
	addTaints(pool, l.taints(template, "taints")...)
	return pool, class
}

func addNodePool(l *loader, pool *model.Node, class nodeClassRef) {
	addKarpenterPool(l, pool, class)
	if class.group == autoModeGroup && class.name == "default" {
		l.autoMode.defaultClassUser = pool
	}
}

func addKarpenterPool(l *loader, pool *model.Node, class nodeClassRef) {
	setLabel(pool, karpenterPoolLabel, pool.Name)
	setLabel(pool, "karpenter.sh/registered", "true")
	setLabel(pool, "karpenter.sh/initialized", "true")
	if key := class.group + "/" + strings.ToLower(class.kind); l.validateKey(key) == nil {
		setLabel(pool, key, class.name)
	}
	setDefault(pool, karpenterCapacityType, oneOf("on-demand", "reserved", "spot"))
	if os, _ := pool.Label(corev1.LabelOSStable); os.Allows("windows") {
		pool.LateLabels = append(pool.LateLabels, corev1.LabelWindowsBuild)
	}
	addKarpenterProviderLabels(l, pool, class.group)
	for alias, key := range karpenterAliases {
		if alias == ebsZoneLabel && class.group != karpenterAWS {
			continue
		}
		// If the key may have any value, its alias needs no entry, because the alias is a late label.
		if choice, stated := pool.Label(key); stated && !allowsAnyValue(choice) {
			setDefault(pool, alias, choice)
		}
	}
	l.addDefinition(pool, "karpenter")
}

func addKarpenterProviderLabels(l *loader, pool *model.Node, group string) {
	switch group {
	case karpenterAWS:
		l.implied.addProvider(model.EKS)
		addCloudLabels(pool, []string{karpenterAWS + "/*"}, awsLabels)
	case autoModeGroup:
		l.implied.addProvider(model.EKS)
		setLabel(pool, eksComputeType, "auto")
		setDefault(pool, eksGroupLabel, absent)
		addCloudLabels(pool, []string{autoModeGroup + "/*"}, awsLabels)
	case karpenterAzure:
		l.implied.addProvider(model.AKS)
		addCloudLabels(pool, []string{karpenterAzure + "/*"}, azureLabels)
	case "":
		addCloudLabels(pool, []string{karpenterAWS + "/*", karpenterAzure + "/*"}, awsLabels, azureLabels)
	default:
		addCloudLabels(pool, []string{group + "/*"})
	}
}

// readNodeClassRef also reads v1beta1's form, which has an apiVersion or only a name.
func readNodeClassRef(l *loader, template *yamldoc.Node) nodeClassRef {
	ref := l.Map(template, "nodeClassRef")
	group, _, _ := strings.Cut(cmp.Or(l.Text(ref, "group"), l.Text(ref, "apiVersion")), "/")
	class := nodeClassRef{group, l.Text(ref, "kind"), l.Text(ref, "name")}
	for _, object := range l.input.objects {
		if class.group == "" && object.Name == class.name && strings.HasSuffix(object.Kind, "NodeClass") {
			class.group = object.Group()
			class.kind = object.Kind
		}
	}
	groupOfKind := map[string]string{"EC2NodeClass": karpenterAWS, "AKSNodeClass": karpenterAzure}
	class.group = cmp.Or(class.group, groupOfKind[class.kind])
	return class
}

func runsWindows(in *input, class nodeClassRef) bool {
	spec := in.find(class.group, class.kind, class.name).Get("spec")
	families := []string{spec.Get("amiFamily").Str(), spec.Get("imageFamily").Str()}
	for _, term := range spec.Get("amiSelectorTerms").Items() {
		families = append(families, term.Get("alias").Str())
	}
	return slices.ContainsFunc(families, isWindowsImage)
}

func isWindowsImage(image string) bool { return strings.HasPrefix(strings.ToLower(image), "windows") }

// karpenterLimit returns the most nodes that a NodePool can have. A limit on CPU or memory counts only if it is
// zero, because the size of a node is not known.
func karpenterLimit(l *loader, spec *yamldoc.Node) int {
	limits := l.Map(spec, "limits")
	for _, name := range []string{"cpu", "memory"} {
		if quantity, err := limits.Get(name).Quantity(); err == nil && quantity.IsZero() {
			return 0
		}
	}
	maxNodes := l.nodeCount(limits, "nodes", model.Unbounded)
	return l.nodeCount(spec, "replicas", maxNodes)
}

func karpenterRequirement(r *reader, n *yamldoc.Node) model.LabelChoice {
	r.Required(n, "operator", "a requirement")
	values := r.Texts(n, "values")
	operator := r.OneOf(n, "operator", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte")
	switch operator {
	case "In":
		if slices.ContainsFunc(values, r.isInvalidValue) {
			return anyValue
		}
		return oneOf(values...)
	case "NotIn":
		return model.LabelChoice{Any: true, Except: values, Optional: true}
	case "DoesNotExist":
		return absent
	case "Gt", "Lt", "Gte", "Lte":
		number, err := strconv.ParseInt(strings.Join(values, ","), 10, 64)
		if slices.ContainsFunc(values, model.Unfilled) {
			return anyValue
		}
		if err != nil || number == math.MinInt64 || number == math.MaxInt64 {
			r.Fail(n, "the operator %s needs one whole number in values", operator)
		}
		return numberRange(operator, number)
	}
	return anyValue
}

// numberRange turns a comparison into a choice. The bounds of a choice are exclusive.
func numberRange(operator string, number int64) model.LabelChoice {
	switch operator {
	case "Gt":
		return model.LabelChoice{Any: true, Above: &number}
	case "Gte":
		return model.LabelChoice{Any: true, Above: new(number - 1)}
	case "Lt":
		return model.LabelChoice{Any: true, Below: &number}
	}
	return model.LabelChoice{Any: true, Below: new(number + 1)}
}

// addRequirement restricts a label of the pool to the values that also meet one more requirement.
func addRequirement(l *loader, pool *model.Node, key string, choice model.LabelChoice) {
	switch key {
	case corev1.LabelOSStable:
		choice = intersect(choice, oneOf("linux", "windows"))
	case corev1.LabelArchStable, corev1.LabelInstanceTypeStable, corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
		karpenterCapacityType:
		// Every node has these labels, even under NotIn.
		choice.Optional = false
	}
	if old, stated := pool.Label(key); stated {
		choice = intersect(old, choice)
	}
	if !choice.Any && !choice.Optional && len(choice.Values) == 0 {
		l.notes.add("%s can make no node, since no value of %s meets its requirements", pool.Name, key)
		pool.MaxNodes = 0
		choice = absent
	}
	setChoice(pool, key, choice)
}
