version: 1
kubernetesVersion: "1.33"
provider: eks
nodes:
  - name: store
    labels:
      disktype: ssd
      kubernetes.io/arch: amd64
    taints: [dedicated=storage:NoSchedule]
    capacity: {cpu: 8, ephemeral-storage: 900Gi, memory: 30Gi, pods: 110}
pools:
  - name: gpu
    maxNodes: 4
    labels:
      beta.kubernetes.io/arch: amd64
      cluster: "*"
      failure-domain.beta.kubernetes.io/zone: [eu-west-1a, eu-west-1b]
      karpenter.k8s.aws/ec2nodeclass: default
      karpenter.k8s.aws/instance-generation: {above: 4, below: 8}
      karpenter.k8s.aws/instance-local-nvme: {values: [], optional: true}
      karpenter.k8s.aws/instance-size: {except: [metal], optional: true}
      karpenter.sh/capacity-type: [on-demand, reserved, spot]
      karpenter.sh/initialized: "true"
      karpenter.sh/nodepool: gpu
      karpenter.sh/registered: "true"
      kubernetes.io/arch: amd64
      node.kubernetes.io/instance-type: "*"
      team: "*"
      topology.ebs.csi.aws.com/zone: [eu-west-1a, eu-west-1b]
      topology.kubernetes.io/region: "*"
      topology.kubernetes.io/zone: [eu-west-1a, eu-west-1b]
      workload: gpu
    lateLabels: ["*.kubevirt.io/*", "*feature.node.kubernetes.io/*", amd.com/*, beta.amd.com/*,
      beta.kubernetes.io/*, failure-domain.beta.kubernetes.io/*, gpu.intel.com/*,
      k8s.io/cloud-provider-aws, karpenter.k8s.aws/*, kubevirt.io/*, nvidia.com/*, topology.*csi*/*,
      topology.k8s.aws/*, vpc.amazonaws.com/*]
    taints: [nvidia.com/gpu:NoSchedule]
  - name: windows
    maxNodes: 0
    labels:
      beta.kubernetes.io/os: windows
      karpenter.k8s.aws/ec2nodeclass: windows
      karpenter.sh/capacity-type: [on-demand, reserved, spot]
      karpenter.sh/initialized: "true"
      karpenter.sh/nodepool: windows
      karpenter.sh/registered: "true"
      kubernetes.io/os: windows
      node.kubernetes.io/instance-type: "*"
      topology.kubernetes.io/region: "*"
      topology.kubernetes.io/zone: "*"
    lateLabels: ["*.kubevirt.io/*", "*feature.node.kubernetes.io/*", amd.com/*, beta.amd.com/*,
      beta.kubernetes.io/*, failure-domain.beta.kubernetes.io/*, gpu.intel.com/*,
      k8s.io/cloud-provider-aws, karpenter.k8s.aws/*, kubevirt.io/*,
      node.kubernetes.io/windows-build, nvidia.com/*, topology.*csi*/*, topology.k8s.aws/*,
      vpc.amazonaws.com/*]
  - name: general
    labels:
      eks.amazonaws.com/nodegroup: general
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: {except: [store]}
      topology.kubernetes.io/zone: [eu-west-1a, eu-west-1b]
    lateLabels: [eks.amazonaws.com/nodegroup-image]
    capacity: {cpu: 1930m, ephemeral-storage: 17Gi, memory: 7104Mi, pods: 29}
