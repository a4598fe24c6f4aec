version: 1
kubernetesVersion: "1.34"
apiVersions: [monitoring.coreos.com/v1]
lateLabels: [feature.node.kubernetes.io/*]
storageComplete: true
provider: gke
admission:
  extendedResourceToleration: false
  podNodeSelector: true
  podTolerationRestriction: true
  inject:
    - namespaces: [data-*]
      selector:
        matchLabels: {tier: db}
        matchExpressions: [{key: canary, operator: DoesNotExist}]
      tolerations: [{key: dedicated, value: storage, effect: NoExecute, tolerationSeconds: 60}]
      nodeSelector: {disktype: ssd}
nodes:
  - name: store
    labels: {disktype: ssd, release: 1.10, country: no, node-role.kubernetes.io/worker: }
    taints: [dedicated=storage:NoSchedule, {key: gpu, value: true, effect: NO_EXECUTE}]
    capacity: {cpu: 4, memory: 8Gi}
    reserved: {cpu: 500m}
  - name: spare
    unschedulable: true
    ready: false
pools:
  - name: gpu
    maxNodes: 10
    labels:
      topology.kubernetes.io/zone: [a, b]
      team: "*"
      generation: {above: 4, below: 9, except: [6]}
      spot: {values: [true], optional: true}
    lateLabels: [nvidia.com/*]
    capacity: {nvidia.com/gpu: 1}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, resourceVersion: "81"}
provisioner: pd.csi.storage.gke.io
