# terraform-aws-modules/eks/aws, versions 17 to 21. Their inputs have different names, so one stand-in serves all.

locals {
  create = try(var.create, var.create_eks, true)

  # Versions 18 to 20 have defaults for all groups. A group's own field replaces the default whole.
  managed_defaults      = try(coalesce(var.eks_managed_node_group_defaults), {})
  self_managed_defaults = try(coalesce(var.self_managed_node_group_defaults), {})
  fargate_defaults      = try(coalesce(var.fargate_profile_defaults), {})
  version_17_defaults   = try(coalesce(var.node_groups_defaults), {})
}

resource "aws_eks_cluster" "this" {
  count = local.create ? 1 : 0

  name           = try(var.name, var.cluster_name, null)
  version        = try(var.kubernetes_version, var.cluster_version, null)
  compute_config = try(var.compute_config, var.cluster_compute_config, null)

  remote_network_config = try(var.remote_network_config, var.cluster_remote_network_config, null)
}

resource "aws_eks_node_group" "managed" {
  for_each = {
    for key, group in try(coalesce(var.eks_managed_node_groups), {}) : key => group
    if local.create && try(coalesce(group.create), true)
  }

  node_group_name = (
    try(coalesce(each.value.use_name_prefix), local.managed_defaults.use_name_prefix, true)
    ? null : try(coalesce(each.value.name), each.key)
  )
  node_group_name_prefix = "${try(coalesce(each.value.name), each.key)}-"

  labels         = try(each.value.labels, local.managed_defaults.labels, null)
  taint          = [for taint in try(coalesce(try(each.value.taints, local.managed_defaults.taints)), []) : taint]
  instance_types = try(each.value.instance_types, local.managed_defaults.instance_types, null)
  ami_type       = try(each.value.ami_type, local.managed_defaults.ami_type, null)
  platform       = try(each.value.platform, local.managed_defaults.platform, null)
  capacity_type  = try(each.value.capacity_type, local.managed_defaults.capacity_type, null)
  scaling_config {
    max_size = try(coalesce(each.value.max_size), local.managed_defaults.max_size, 3)
  }
  launch_template {
    id = try(each.value.launch_template_id, local.managed_defaults.launch_template_id, null)
  }
  kubelet_flags = [
    try(each.value.bootstrap_extra_args, local.managed_defaults.bootstrap_extra_args, null),
    try(each.value.pre_bootstrap_user_data, local.managed_defaults.pre_bootstrap_user_data, null),
    try(each.value.cloudinit_pre_nodeadm[*].content, local.managed_defaults.cloudinit_pre_nodeadm[*].content, null),
  ]
}

resource "aws_eks_node_group" "version_17" {
  for_each = local.create ? try(coalesce(var.node_groups), {}) : {}

  node_group_name        = try(each.value.name, null)
  node_group_name_prefix = try(each.value.name_prefix, "${var.cluster_name}-${each.key}", null)

  labels         = merge(try(local.version_17_defaults.k8s_labels, {}), try(each.value.k8s_labels, {}))
  taint          = try(each.value.taints, local.version_17_defaults.taints, null)
  instance_types = try(each.value.instance_types, local.version_17_defaults.instance_types, null)
  ami_type       = try(each.value.ami_type, local.version_17_defaults.ami_type, null)
  capacity_type  = try(each.value.capacity_type, local.version_17_defaults.capacity_type, null)
  scaling_config {
    max_size = try(
      each.value.max_capacity, local.version_17_defaults.max_capacity, var.workers_group_defaults.asg_max_size, 3
    )
  }
  launch_template {
    id = try(each.value.launch_template_id, local.version_17_defaults.launch_template_id, null)
  }
  kubelet_flags = [
    try(
      each.value.kubelet_extra_args, local.version_17_defaults.kubelet_extra_args,
      var.workers_group_defaults.kubelet_extra_args, null
    )
  ]
}

resource "aws_autoscaling_group" "self_managed" {
  for_each = {
    for key, group in try(coalesce(var.self_managed_node_groups), {}) : key => group
    if local.create && try(coalesce(group.create), true)
  }

  name     = try(coalesce(each.value.name), each.key)
  max_size = try(coalesce(each.value.max_size), local.self_managed_defaults.max_size, 3)
  kubelet_flags = [
    try(each.value.bootstrap_extra_args, local.self_managed_defaults.bootstrap_extra_args, null),
    try(each.value.cloudinit_pre_nodeadm[*].content, local.self_managed_defaults.cloudinit_pre_nodeadm[*].content, null),
  ]
}

resource "aws_autoscaling_group" "version_17" {
  for_each = {
    for index, group in concat(try(var.worker_groups, []), try(var.worker_groups_launch_template, [])) : index => group
    if local.create
  }

  name          = try(each.value.name, "workers-${each.key}")
  max_size      = try(each.value.asg_max_size, var.workers_group_defaults.asg_max_size, 3)
  kubelet_flags = [try(each.value.kubelet_extra_args, var.workers_group_defaults.kubelet_extra_args, null)]
}

resource "aws_eks_fargate_profile" "this" {
  for_each = {
    for key, profile in try(coalesce(var.fargate_profiles), {}) : key => profile
    if local.create && try(coalesce(profile.create), true)
  }

  selector = try(each.value.selectors, local.fargate_defaults.selectors, null)
}
