# Azure/avm-res-containerservice-managedcluster/azurerm. Its earlier versions use the provider's own names.

locals {
  default_pool = try(var.default_agent_pool, var.default_node_pool, {})
}

resource "azurerm_kubernetes_cluster" "this" {
  name               = try(var.name, null)
  location           = try(var.location, null)
  kubernetes_version = try(var.kubernetes_version, null)
  node_provisioning_profile = (
    try(var.sku.name, null) == "Automatic" ? { mode = "Auto" } : try(var.node_provisioning_profile, null)
  )

  default_node_pool {
    name                         = try(coalesce(local.default_pool.name), "systempool")
    vm_size                      = try(local.default_pool.vm_size, null)
    node_count                   = try(local.default_pool.count_of, local.default_pool.node_count, 3)
    auto_scaling_enabled         = can(coalesce(local.default_pool.max_count))
    max_count                    = try(local.default_pool.max_count, null)
    zones                        = try(local.default_pool.availability_zones, local.default_pool.zones, null)
    node_labels                  = try(local.default_pool.node_labels, null)
    node_taints                  = try(local.default_pool.node_taints, null)
    only_critical_addons_enabled = try(local.default_pool.only_critical_addons_enabled, false)
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "pools" {
  for_each = try(coalesce(try(var.agent_pools, var.node_pools)), {})

  name = (
    try(var.create_agentpools_before_destroy, var.create_nodepools_before_destroy, false) ? null : each.value.name
  )
  name_prefix          = each.value.name
  mode                 = try(each.value.mode, null)
  vm_size              = try(each.value.vm_size, null)
  os_type              = try(each.value.os_type, null)
  priority             = try(each.value.scale_set_priority, each.value.priority, null)
  node_count           = try(each.value.count_of, each.value.node_count, null)
  auto_scaling_enabled = can(coalesce(each.value.max_count))
  max_count            = try(each.value.max_count, null)
  zones                = try(each.value.availability_zones, each.value.zones, null)
  node_labels          = try(each.value.node_labels, null)
  node_taints          = try(each.value.node_taints, null)
}
