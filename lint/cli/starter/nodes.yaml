# This file tells schedlint about all the nodes of one cluster. Replace the examples by hand, or with:
#
#   kubectl get nodes -o yaml | schedlint nodes import - > nodes.yaml
#
# Only the name is required. A node has only the labels that you list, with three exceptions. Unless you set
# them, kubernetes.io/hostname is the node's name, kubernetes.io/os is linux and kubernetes.io/arch has any value.
version: 1

# The Kubernetes version that Helm charts see.
# kubernetesVersion: "1.34"

nodes:
  - name: worker
  - name: store
    labels: {disktype: ssd}
    taints: [dedicated=storage:NoSchedule]
    # The resources that pods may use. Without this, requests are not checked.
    # capacity: {cpu: 4, memory: 8Gi}

# A pool is a group of nodes that scales, even from zero. If a label lists several values, each node has one.
# pools:
#   - name: gpu
#     maxNodes: 10
#     labels: {topology.kubernetes.io/zone: [a, b]}
#     taints: [nvidia.com/gpu=present:NoSchedule]
#     capacity: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}
