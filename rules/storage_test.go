package rules_test

import (
	"fmt"
	"testing"

	"github.com/schedlint/schedlint/rules"
)

func class(name, provisioner, annotations string) string {
	return fmt.Sprintf("\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s, "+
		"annotations: {%s}}, provisioner: %s, volumeBindingMode: WaitForFirstConsumer}\n---", name, annotations,
		provisioner)
}

func localVolume(name, node, more string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %s}
spec: {storageClassName: local, capacity: {storage: 10Gi}, accessModes: [ReadWriteOnce], %s
  nodeAffinity: {required: {nodeSelectorTerms: [
    {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}]}}}
---`, name, more, node)
}

func claim(fields string) string {
	return "\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, " +
		"spec: {resources: {requests: {storage: 1Gi}}, " + fields + "}}\n---"
}

func TestStorage(t *testing.T) {
	const (
		complete = "storageComplete: true" + rules.WebAndDB + "---"
		mount    = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
		template = "volumeClaimTemplates: [{metadata: {name: data}, " +
			"spec: {storageClassName: local, resources: {requests: {storage: 1Gi}}}}]\n"
		isTheOne = "storageclass.kubernetes.io/is-default-class: 'true'"
		unbound  = "error unbound-volume app"
	)
	local := class("local", "kubernetes.io/no-provisioner", "")
	onWeb := localVolume("one", "web-1", "")
	onDB := localVolume("two", "db-1", "")
	check(t, []scenario{
		{"the default class serves a claim that names none", complete + class("gp3", "ebs", isTheOne),
			claim("") + pod(mount), "", ""},
		{"an empty class name refuses the default", complete + class("gp3", "ebs", isTheOne),
			claim("storageClassName: ''") + pod(mount), unbound, "makes no volumes"},
		{"a claim that is declared nowhere is not checked", complete, pod(mount), "", ""},
		{"a placeholder for the class proves nothing", complete, claim("storageClassName: '${CLASS}'") + pod(mount),
			"", ""},
		{"an ephemeral volume needs a class too", complete,
			pod("volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: x}}}}]"), unbound,
			"StorageClass x"},
		{"a class in the manifests does not make storage partly declared", rules.WebAndDB,
			class("a", "ebs", "") + claim("storageClassName: b") + pod(mount), "", ""},
		{"partly declared storage does not hide a sure taint", rules.WebAndDB + "---" + local,
			claim("storageClassName: b") + pod(mount, toDB), tainted + ", warning unbound-volume app", ""},
		{"a volume must have the access mode", complete + onWeb,
			claim("storageClassName: local, accessModes: [ReadWriteMany]") + pod(mount), unbound,
			"lacks an access mode"},
		{"a volume must have the volume mode", complete + onWeb,
			claim("storageClassName: local, volumeMode: Block") + pod(mount), unbound, "another volumeMode"},
		{"a volume must match the selector", complete + onWeb,
			claim("storageClassName: local, selector: {matchLabels: {a: b}}") + pod(mount), unbound, "selector"},
		{
			"the default class keeps a claim from the volume that it names",
			rules.WebAndDB + "---" + class("gp3", "ebs", isTheOne),
			onWeb + claim("volumeName: one") + pod(mount), unbound, `is of the class "local", and the claim of "gp3"`,
		},
		{"a claim read from a cluster names a volume that was made for it", complete + class("gp3", "ebs", ""),
			claim("storageClassName: gp3, volumeName: pvc-123") + pod(mount), "", ""},
		{
			"a bound volume's zone label confines the pod",
			"nodes: [{name: a, labels: {topology.kubernetes.io/zone: a}}]",
			"{apiVersion: v1, kind: PersistentVolume, metadata: {name: z, " +
				"labels: {topology.kubernetes.io/zone: b__c}}, spec: {capacity: {storage: 1Gi}}}\n---" +
				claim("volumeName: z") + pod(mount), "error volume-node-conflict app", "PersistentVolume z",
		},
		{"a named volume must exist", complete, claim("storageClassName: '', volumeName: gone") + pod(mount), unbound,
			"gone"},
		{"any one of the matching volumes will do", complete + local + onWeb + onDB,
			claim("storageClassName: local") + pod(mount), "", ""},
		{
			"a volume that is reserved for the claim wins",
			complete + local + onWeb + localVolume("two", "db-1", "claimRef: {namespace: default, name: data},"),
			claim("storageClassName: local") + pod(mount), tainted,
			"1 node(s) didn't match PersistentVolume's node affinity",
		},
		{
			"a volume that is reserved for a replica serves it",
			complete + local + localVolume("one", "web-1", "claimRef: {namespace: default, name: data-app-0},"),
			controller("StatefulSet", "app", template), "", "",
		},
		{"each replica needs a volume", complete + local + onWeb,
			controller("StatefulSet", "app", template+"replicas: 2"), unbound, "needs 2 volumes"},
		{"a volume on a closed node serves no replica", complete + local + onWeb + onDB, controller("StatefulSet",
			"app", template+"replicas: 2"), "error too-many-replicas app", "each pod needs one of"},
		{
			"replicas cannot share a ReadWriteOncePod claim", rules.WebAndDB,
			claim("accessModes: [ReadWriteOncePod]") + controller("Deployment", "app", "replicas: 2", mount),
			"error shared-volume-conflict app", "ReadWriteOncePod",
		},
	})
}
