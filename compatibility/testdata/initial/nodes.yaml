# The whole of one cluster, for schedlint. Replace these examples with your nodes, by hand or with:
#
#   kubectl get nodes -o yaml | schedlint nodes import - > nodes.yaml
#
# Only a name is required. A label that is not listed is taken to be absent, except that
# kubernetes.io/hostname is the node's name, kubernetes.io/os is linux and kubernetes.io/arch is open.
version: 1

# The version that charts see.
# kubernetesVersion: "1.34"

nodes:
  - name: worker
  - name: store
    labels: {disktype: ssd}
    taints: [dedicated=storage:NoSchedule]
    # What pods may use. Without it, resources are not judged.
    # capacity: {cpu: 4, memory: 8Gi}

# Nodes that come and go, even from zero. A list of values means that a node has one of them.
# pools:
#   - name: gpu
#     maxNodes: 10
#     labels: {topology.kubernetes.io/zone: [a, b]}
#     taints: [nvidia.com/gpu=present:NoSchedule]
#     capacity: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}
