package inventory

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A terraformManifest is a NodePool, a node class or a ComputeClass that a resource applies.
type terraformManifest struct {
	resource terraform.Resource
	value    *terraform.Value
	// object holds the part of the value that is known.
	object *model.Object
}

var mentionsNodePool = regexp.MustCompile(`(?i)node[-_ ]?pool|karpenter`)

func (root *terraformRoot) findManifests() {
	var unread []string
	for _, r := range root.ofType(manifestType, kubectlType) {
		documents := []*terraform.Value{r.Get("manifest")}
		if body := r.Get("yaml_body").Documents(); body.Unknown() {
			documents = []*terraform.Value{body}
		} else if body != nil {
			documents = body.Items()
		}
		for _, document := range documents {
			if root.addManifest(r, document) {
				continue
			}
			// To open a pool for every unknown manifest would hide all faults in most clusters.
			if mentionsNodePool.MatchString(r.Address + r.Source + r.Get("yaml_body").PartialText()) {
				reason := "may apply a NodePool that cannot be worked out" + becauseOf(document)
				root.unreadPools = append(root.unreadPools, unreadPool{r, reason})
			} else if !r.Uncertainty.ByDefault {
				unread = append(unread, withoutKeys(r.Address))
			}
		}
	}
	if len(unread) > 0 {
		root.notes = append(root.notes, fmt.Sprintf("%s: these manifests cannot be worked out, and are taken to hold "+
			"no NodePool: %s", root.name, strings.Join(distinct(unread), ", ")))
	}
}

// addManifest keeps a document if it concerns nodes. It returns false if too little of it is known to tell.
func (root *terraformRoot) addManifest(r terraform.Resource, document *terraform.Value) bool {
	kind := document.Get("kind")
	apiVersion := document.Get("apiVersion")
	group := model.GroupOf(apiVersion.Text())
	isComputeClass := group == "cloud.google.com" && kind.Text() == "ComputeClass"
	var known *yamldoc.Node
	switch {
	case kind.Unknown():
		return false
	case strings.HasSuffix(kind.Text(), "NodeClass"), isComputeClass && document.Complete():
		known = document.Node()
	case isComputeClass, group == karpenterGroup && kind.Text() == "Provisioner":
		root.unreadPools = append(root.unreadPools, unreadPool{r, "applies a " + kind.Text() + " that cannot be read"})
		return true
	case kind.Text() != "NodePool" || apiVersion.Text() != "" && group != karpenterGroup:
		return true
	case !document.Get("spec", "template", "spec").IsMap() && !document.Complete():
		return false
	default:
		known = knownNodePool(document, r.Address)
	}
	for _, object := range model.Objects(yamldoc.Document{}, known, "") {
		root.manifests = append(root.manifests, terraformManifest{r, document, object})
	}
	return true
}

// knownNodePool rewrites a NodePool so that it demands only what is known. Its taints are read apart.
func knownNodePool(document *terraform.Value, address string) *yamldoc.Node {
	pool := withKey(document.Node(), "apiVersion", textNode(karpenterGroup+"/v1"))
	if document.Get("metadata", "name").Unknown() {
		// The spaces make it no valid value, so the label that holds the name may be anything.
		pool = withPath(pool, textNode("a pool of "+address), "metadata", "name")
	}
	for _, path := range [][]string{
		{"spec", "limits"}, {"spec", "replicas"}, {"spec", "template", "spec", "nodeClassRef", "group"},
		{"spec", "template", "spec", "nodeClassRef", "kind"},
	} {
		if !document.Get(path...).Complete() {
			pool = withPath(pool, nil, path...)
		}
	}
	if document.Get("spec", "template", "metadata", "labels").Unknown() {
		pool = withPath(pool, nil, "spec", "template", "metadata")
	}
	requirements := &yamldoc.Node{Kind: yamldoc.List}
	for _, requirement := range requirementsOf(document).Items() {
		known := requirement.Node()
		if !requirement.Complete() {
			// With a placeholder, NotIn allows any value and none.
			known = withKey(known, "operator", textNode("NotIn"))
			known = withKey(known, "values", yamldoc.FromValue([]any{terraform.Placeholder}, known.Pos))
		}
		if !hasUnknownKey(requirement) {
			requirements.Content = append(requirements.Content, known)
		}
	}
	pool = withPath(pool, nil, "spec", "template", "spec", "taints")
	return withPath(pool, requirements, "spec", "template", "spec", "requirements")
}

func requirementsOf(nodePool *terraform.Value) *terraform.Value {
	return nodePool.Get("spec", "template", "spec", "requirements")
}

func hasUnknownKey(requirement *terraform.Value) bool { return requirement.Get("key").Unknown() }

func readTerraformManifest(l *loader, manifest terraformManifest) {
	if manifest.object.Kind == "ComputeClass" {
		readComputeClass(l, manifest.object)
	}
	if !manifest.isNodePool() {
		return
	}
	pool, class := nodePoolFrom(l, manifest.object)
	if l.nodes.hasName(pool.Name) && !manifest.isCertain() {
		pool.Name = unusedName(pool.Name+" of "+manifest.resource.Address, l.nodes.hasName)
	}
	applyUncertainty(l, pool, manifest.resource)
	template := manifest.value.Get("spec", "template")
	addUncertainLabels(l, pool, template.Get("metadata", "labels"))
	if listed := requirementsOf(manifest.value); !listed.Exact() || slices.ContainsFunc(listed.Items(), hasUnknownKey) {
		l.notes.addToReports("%s: not all its requirements are known, so it may have any label%s",
			pool.Name, becauseOf(listed))
		pool.LateLabels = append(pool.LateLabels, "*")
	}
	addTaints(pool, terraformTaints(l, pool.Name, template.Get("spec", "taints"))...)
	addNodePool(l, pool, class)
}

func (m terraformManifest) isNodePool() bool { return m.object.Kind == "NodePool" }

func (m terraformManifest) isCertain() bool {
	return m.resource.Uncertainty.Cause == "" && !m.value.Get("metadata", "name").Unknown()
}
