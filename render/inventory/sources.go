package inventory

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Describes reports whether the object declares nodes, so that its file can serve as an inventory.
func Describes(object *model.Object) bool { return readerOf(object) != nil }

// readerOf returns the function that reads the nodes an object declares, or nil.
func readerOf(object *model.Object) func(*loader, *model.Object) {
	switch {
	case object.Is("", "Node"):
		return (*loader).readNode
	case object.Is(karpenterGroup, "NodePool"):
		return (*loader).readNodePool
	case object.Is("eksctl.io", "ClusterConfig"):
		return (*loader).readEksctl
	case object.Is(kopsGroup, "InstanceGroup"):
		return (*loader).readInstanceGroup
	case object.Is("kind.x-k8s.io", "Cluster"):
		return (*loader).readKind
	case object.Is(clusterAPIGroup, "MachineDeployment"), object.Is(clusterAPIGroup, "MachinePool"):
		return (*loader).readMachines
	case object.Is("controlplane."+clusterAPIGroup, "KubeadmControlPlane"):
		return (*loader).readControlPlane
	}
	return nil
}

// isCompanion reports whether the object is of a kind that lies beside a source and declares no node itself.
func (l *loader) isCompanion(object *model.Object) bool {
	if object.Is("", "Secret") || object.Is("", "ConfigMap") {
		// Cluster API's templates carry their credentials and add-ons along.
		return slices.ContainsFunc(l.objects, func(o *model.Object) bool { return o.Group() == clusterAPIGroup })
	}
	group := object.Group()
	return strings.HasSuffix(object.Kind, "NodeClass") || group == kopsGroup || strings.HasSuffix(group, clusterAPIGroup) ||
		group == karpenterGroup && (object.Kind == "NodeClaim" || object.Kind == "NodeOverlay") ||
		object.APIVersion == talosVersion || group == "kubescheduler.config.k8s.io"
}

// find returns the object of a kind and name among all the files, or nil.
func (l *loader) find(kind, name string, inGroup func(string) bool) *yamldoc.Node {
	for _, object := range l.objects {
		if object.Kind == kind && object.Name == name && inGroup(object.Group()) {
			return object.Root()
		}
	}
	return nil
}

func (l *loader) readDocument(d document) {
	switch root := d.root; {
	case root.Kind != yamldoc.Map:
		l.fail(root, "an inventory must be a map with nodes or pools, not %s; for a cluster's own, use `kubectl get nodes -o yaml`", root.Kind)
	case root.Get("apiVersion") != nil && root.Get("kind") != nil:
		l.readObjects(d)
	case root.Get("format_version") != nil:
		l.readTerraform(root)
	case root.Get("terraform_version") != nil:
		l.fail(root, "this is a Terraform state file; give the output of `terraform show -json` instead")
	case root.Get("machine").Is(yamldoc.Map):
		l.readTalos(root)
	case isK3sConfig(root):
		l.readK3s(root)
	case root.Get("kind") != nil || root.Get("apiVersion") != nil && root.Get("metadata") != nil:
		l.fail(root, "a Kubernetes object needs both an apiVersion and a kind")
	default:
		l.readNative(root)
	}
}

func (l *loader) readObjects(d document) {
	kind := d.root.Get("kind").Str()
	items := d.root.Get("items")
	isList := strings.HasSuffix(kind, "List") && items != nil
	if !isList && len(d.objects) == 0 {
		l.fail(d.root, "a Kubernetes object needs both an apiVersion and a kind")
	}
	if isList && l.expect(items, yamldoc.List, "items") && len(d.objects) < len(items.Content) {
		for _, item := range items.Content {
			if !slices.ContainsFunc(d.objects, func(o *model.Object) bool { return o.Pos == item.Pos }) {
				l.fail(item, "an item of a List needs both an apiVersion and a kind")
				return
			}
		}
	}
	for _, name := range []string{"nodes", "pools"} {
		if key, _ := d.root.Entry(name); key != nil && !strings.HasPrefix(d.root.Get("apiVersion").Str(), "kind.x-k8s.io/") {
			l.fail(key, "%s stands in the same document as a %s; put a line of --- between them", name, kind)
		}
	}
	for _, object := range d.objects {
		l.readObject(object)
	}
}

func (l *loader) readObject(object *model.Object) {
	if read := readerOf(object); read != nil {
		read(l, object)
		return
	}
	switch kept, err := l.inventory.Resources.Add(object); {
	case err != nil:
		l.failWith(err)
	case kept:
		l.resources = append(l.resources, object)
	case !l.isCompanion(object):
		l.failAt(object.Pos, "%s (%s) has no place in an inventory, which takes nodes, their definitions, "+
			"RuntimeClass, Namespace, LimitRange, StorageClass and PersistentVolume", object.Kind, object.APIVersion)
	}
}
