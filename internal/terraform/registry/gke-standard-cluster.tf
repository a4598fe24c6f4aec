# terraform-google-modules/kubernetes-engine/google//modules/gke-standard-cluster

resource "google_container_cluster" "this" {
  name                     = try(var.name, null)
  location                 = try(var.location, null)
  node_locations           = try(var.node_locations, null)
  min_master_version       = try(var.min_master_version, null)
  remove_default_node_pool = try(var.remove_default_node_pool, true)
  initial_node_count       = try(var.initial_node_count, null)
  node_config              = try(var.node_config, null)
  node_pool                = try(var.node_pool, null)
  cluster_autoscaling      = try(var.cluster_autoscaling, null)
}
