# terraform-aws-modules/eks/aws//modules/eks-managed-node-group

resource "aws_eks_node_group" "this" {
  count = try(coalesce(var.create), true) ? 1 : 0

  cluster_name           = try(var.cluster_name, null)
  node_group_name        = try(coalesce(var.use_name_prefix), true) ? null : var.name
  node_group_name_prefix = try("${var.name}-", null)

  labels         = try(var.labels, null)
  taint          = [for taint in try(coalesce(var.taints), []) : taint]
  instance_types = try(var.instance_types, null)
  ami_type       = try(var.ami_type, null)
  platform       = try(var.platform, null)
  capacity_type  = try(var.capacity_type, null)
  scaling_config {
    max_size = try(coalesce(var.max_size), 3)
  }
  launch_template {
    id = try(var.launch_template_id, null)
  }
  kubelet_flags = [
    try(var.bootstrap_extra_args, null),
    try(var.pre_bootstrap_user_data, null),
    try(var.cloudinit_pre_nodeadm[*].content, null),
  ]
}
