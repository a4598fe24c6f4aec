# terraform-aws-modules/eks/aws//modules/self-managed-node-group

resource "aws_autoscaling_group" "this" {
  count = try(coalesce(var.create), true) ? 1 : 0

  cluster_name  = try(var.cluster_name, null)
  name          = try(var.name, null)
  max_size      = try(coalesce(var.max_size), 3)
  kubelet_flags = [try(var.bootstrap_extra_args, null), try(var.cloudinit_pre_nodeadm[*].content, null)]
}
