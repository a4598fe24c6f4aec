# terraform-google-modules/kubernetes-engine/google//modules/gke-node-pool

resource "google_container_node_pool" "this" {
  cluster            = try(var.cluster, null)
  name               = try(var.name, null)
  name_prefix        = try(var.name_prefix, null)
  location           = try(var.location, null)
  node_locations     = try(var.node_locations, null)
  node_count         = try(var.node_count, null)
  initial_node_count = try(var.initial_node_count, null)
  autoscaling        = try(var.autoscaling, { max_node_count = 100 })
  node_config        = try(var.node_config, null)
}
