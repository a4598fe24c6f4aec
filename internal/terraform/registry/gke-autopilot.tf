# The Autopilot clusters of terraform-google-modules/kubernetes-engine/google.

resource "google_container_cluster" "this" {
  name               = try(var.name, null)
  min_master_version = try(var.kubernetes_version, var.min_master_version, null)
  enable_autopilot   = true
}
