package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// An Attachment says whether a claim's volume can be used on several nodes at once.
type Attachment uint8

// The attachments.
const (
	// ManyNodes stands for a volume that allows it, that is never attached, or that lies on one node anyway.
	ManyNodes Attachment = iota
	// MaybeOneNode stands for a ReadWriteOnce volume whose driver is not known.
	MaybeOneNode
	OneNode
)

// The drivers and provisioners whose behaviour is known, by a part of their names.
var (
	diskDrivers = []string{
		"ebs.csi.", "kubernetes.io/aws-ebs", "pd.csi.storage.gke.io", "kubernetes.io/gce-pd", "disk.csi.azure.com",
		"kubernetes.io/azure-disk", "cinder", "csi.vsphere.vmware.com", "kubernetes.io/vsphere-volume",
		"rbd.csi.ceph.com", "driver.longhorn.io", "csi.hetzner.cloud", "dobs.csi.digitalocean.com",
		"linodebs.csi.linode.com", "blockvolume.csi.oraclecloud.com", "csi.scaleway.com",
	}
	unattachedDrivers = []string{
		"nfs", "smb", "efs.csi.", "fsx.csi.", "s3.csi.", "file.csi.azure.com", "blob.csi.azure.com", "azure-file",
		"filestore.csi.", "gcsfuse", "juicefs", "local", "hostpath", "topolvm", "no-provisioner",
	}
)

// ClassOf returns the StorageClass that a claim has after admission, or "" if it has none or that is not known.
func (p *Placement) ClassOf(claim *corev1.PersistentVolumeClaim) string {
	class, _ := p.scope.storage.classOf(claim)
	return class
}

// SharedClaims returns the bindings of the declared claims that all the template's pods use.
func (p *Placement) SharedClaims() []ClaimBinding {
	var shared []ClaimBinding
	for _, binding := range p.Bindings {
		isRepeated := slices.ContainsFunc(shared, func(other ClaimBinding) bool { return other.Name == binding.Name })
		if !binding.perReplica && binding.Claim.Tree != nil && !isRepeated {
			shared = append(shared, binding)
		}
	}
	return shared
}

// IsExclusive reports whether the claim is ReadWriteOncePod.
func (n ClaimBinding) IsExclusive() bool {
	return slices.Contains(n.Claim.Value.Spec.AccessModes, corev1.ReadWriteOncePod)
}

// AttachmentOf returns the least restrictive attachment among the volumes that a claim may get.
func (p *Placement) AttachmentOf(binding ClaimBinding) Attachment {
	if !isReadWriteOnce(binding.Claim.Value.Spec.AccessModes) {
		return ManyNodes
	}
	s := p.scope.storage
	if len(binding.Candidates) == 0 {
		// The class is not declared, but its name often tells what it is.
		return min(MaybeOneNode, p.attachmentOfDriver(p.ClassOf(binding.Claim.Value)))
	}
	least := OneNode
	for _, candidate := range binding.Candidates {
		if candidate.dynamic {
			least = min(least, p.attachmentOfDriver(s.classes[candidate.Name].Provisioner))
			continue
		}
		i := slices.IndexFunc(s.volumes, func(v *staticVolume) bool { return v.Name == candidate.Name })
		least = min(least, p.attachmentOfVolume(&s.volumes[i].Spec))
	}
	return least
}

func isReadWriteOnce(modes []corev1.PersistentVolumeAccessMode) bool {
	allowsMany := slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany)
	return slices.Contains(modes, corev1.ReadWriteOnce) && !allowsMany
}

func (p *Placement) attachmentOfVolume(spec *corev1.PersistentVolumeSpec) Attachment {
	switch {
	case !isReadWriteOnce(spec.AccessModes):
		return ManyNodes
	case spec.CSI != nil:
		return p.attachmentOfDriver(spec.CSI.Driver)
	case spec.AWSElasticBlockStore != nil, spec.GCEPersistentDisk != nil, spec.AzureDisk != nil, spec.Cinder != nil,
		spec.VsphereVolume != nil, spec.ISCSI != nil, spec.FC != nil, spec.RBD != nil:
		return OneNode
	}
	return ManyNodes
}

func (p *Placement) attachmentOfDriver(name string) Attachment {
	for _, driver := range slices.Backward(p.Objects().CSIDrivers) {
		if driver.Value.Name != name {
			continue
		}
		if required := driver.Value.Spec.AttachRequired; required != nil && !*required {
			return ManyNodes
		}
		return OneNode
	}
	isPart := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case slices.ContainsFunc(diskDrivers, isPart):
		return OneNode
	case slices.ContainsFunc(unattachedDrivers, isPart):
		return ManyNodes
	}
	return MaybeOneNode
}
