# Azure/aks/azurerm

resource "azurerm_kubernetes_cluster" "this" {
  name                      = try(var.cluster_name, null)
  location                  = try(var.location, null)
  kubernetes_version        = try(var.kubernetes_version, null)
  node_provisioning_profile = try(var.node_provisioning_profile, null)

  default_node_pool {
    name                         = try(coalesce(var.agents_pool_name), "nodepool")
    vm_size                      = try(var.agents_size, "Standard_D2s_v3")
    node_count                   = try(var.agents_count, 2)
    auto_scaling_enabled         = try(var.auto_scaling_enabled, var.enable_auto_scaling, false)
    max_count                    = try(var.agents_max_count, null)
    zones                        = try(var.agents_availability_zones, null)
    node_labels                  = try(var.agents_labels, null)
    node_taints                  = try(var.agents_taints, null)
    only_critical_addons_enabled = try(var.only_critical_addons_enabled, false)
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "pools" {
  for_each = try(coalesce(var.node_pools), {})

  name                 = try(coalesce(each.value.create_before_destroy), true) ? null : each.value.name
  name_prefix          = each.value.name
  mode                 = try(each.value.mode, null)
  vm_size              = try(each.value.vm_size, null)
  os_type              = try(each.value.os_type, null)
  priority             = try(each.value.priority, null)
  node_count           = try(each.value.node_count, null)
  auto_scaling_enabled = try(each.value.auto_scaling_enabled, each.value.enable_auto_scaling, false)
  max_count            = try(each.value.max_count, null)
  zones                = try(each.value.zones, null)
  node_labels          = try(each.value.node_labels, null)
  node_taints          = try(each.value.node_taints, null)
}
