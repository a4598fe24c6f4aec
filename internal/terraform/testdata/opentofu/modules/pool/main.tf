variable "name" { type = string }
variable "labels" { default = {} }
variable "taints" { default = [] }
variable "size" { default = 3 }

module "inner" {
  source = "./inner"
  name   = var.name
}

output "name" { value = var.name }
output "size" { value = var.size }
output "labels" { value = merge({ pool = var.name }, var.labels) }
output "taints" { value = [for taint in var.taints : "${taint.key}:${taint.effect}"] }
output "inner" { value = module.inner.text }
output "path" { value = path.module }
