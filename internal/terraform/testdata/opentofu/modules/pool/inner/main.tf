variable "name" {}

output "text" { value = "${var.name} in ${path.module}" }
