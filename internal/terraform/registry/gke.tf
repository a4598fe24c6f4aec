# terraform-google-modules/kubernetes-engine/google, and its private, beta, safer and update-variant clusters.

locals {
  zones    = try(compact(var.zones), [])
  location = try(try(var.regional, true) ? var.region : var.zones[0], null)
  labels   = try(coalesce(var.node_pools_labels), {})
  taints   = try(coalesce(var.node_pools_taints), {})

  linux_pools = try(coalesce(var.node_pools), [{ name = "default-node-pool" }])
  pools       = concat(local.linux_pools, try(coalesce(var.windows_node_pools), []))
}

resource "google_container_cluster" "this" {
  name               = try(var.name, null)
  location           = local.location
  node_locations     = local.zones
  min_master_version = try(var.kubernetes_version, null)

  initial_node_count = try(var.initial_node_count, 0)
  remove_default_node_pool = (
    try(var.remove_default_node_pool, false) || try(var.initial_node_count, 0) == 0 || strcontains(var.source, "/safer-")
  )
  node_config {
    machine_type = try(local.linux_pools[0].machine_type, null)
  }
  cluster_autoscaling {
    enabled                       = try(var.cluster_autoscaling.enabled, false)
    default_compute_class_enabled = try(var.cluster_autoscaling.enable_default_compute_class, false)
  }
}

resource "google_container_node_pool" "pools" {
  for_each = { for pool in local.pools : pool.name => pool }

  name           = strcontains(var.source, "-update-variant") ? null : each.key
  name_prefix    = "${each.key}-"
  location       = local.location
  node_locations = try(split(",", coalesce(each.value.node_locations)), local.zones)
  node_count     = try(each.value.node_count, 1)

  dynamic "autoscaling" {
    for_each = try(each.value.autoscaling, true) ? [true] : []
    content {
      max_node_count       = try(each.value.max_count, 100)
      total_max_node_count = try(each.value.total_max_count, null)
    }
  }

  node_config {
    machine_type = try(each.value.machine_type, null)
    image_type   = try(each.value.image_type, null)
    spot         = try(each.value.spot, false)
    preemptible  = try(each.value.preemptible, false)
    labels = merge(
      try(local.labels.default_values.cluster_name, true) ? { cluster_name = try(var.name, null) } : {},
      try(local.labels.default_values.node_pool, true) ? { node_pool = each.key } : {},
      try(local.labels.all, {}),
      try(local.labels[each.key], {}),
    )
    taint = concat(try(local.taints.all, []), try(local.taints[each.key], []))

    dynamic "guest_accelerator" {
      for_each = try(each.value.accelerator_count > 0, false) ? [true] : []
      content {
        type = try(each.value.accelerator_type, null)
      }
    }
    dynamic "sandbox_config" {
      for_each = try(each.value.sandbox_enabled, var.sandbox_enabled, false) ? [true] : []
      content {}
    }
  }
}
