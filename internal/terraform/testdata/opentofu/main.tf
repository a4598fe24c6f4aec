variable "pools" {
  type = map(object({
    max    = optional(number, 3)
    labels = optional(map(string), {})
    taints = optional(list(object({ key = string, effect = optional(string, "NO_SCHEDULE") })), [])
    disk   = optional(object({ size = optional(number, 20) }), {})
    note   = optional(string)
  }))
}

variable "names" {
  type    = list(string)
  default = ["a", "b", 3]
}

variable "number" { type = number }
variable "text" { default = "from the default" }
variable "flag" { default = true }
variable "nothing" { default = null }
variable "from_auto" {}
variable "from_json" {}
variable "from_named_file" {}
variable "from_flag" { type = string }
variable "list_from_flag" { type = list(number) }
variable "overridden" { default = "first" }

variable "not_nullable" {
  default  = "kept"
  nullable = false
}

variable "mixed" {
  type    = list(map(any))
  default = [{ name = "a", count = 1, spot = true }]
}

variable "members" {
  type    = set(object({ name = string, size = optional(number, 1) }))
  default = [{ name = "b" }, { name = "a", size = "2" }, { name = "b", size = 1 }]
}

variable "pair" {
  type    = tuple([string, object({ on = optional(bool, true) })])
  default = [1, {}]
}

locals {
  chain    = "${local.later}!"
  later    = upper(var.text)
  template = "pool $${name}"
  heredoc  = <<-EOT
    a:
      %{~for name in var.names~}
      - ${name}
      %{~endfor~}
  EOT
}

module "single" {
  source = "./modules/pool"
  name   = "single"
  size   = null
}

module "counted" {
  source = "./modules/pool"
  count  = 2
  name   = "counted-${count.index}"
}

module "none" {
  source = "./modules/pool"
  count  = var.flag ? 0 : 1
  name   = "none"
}

module "each" {
  source   = "./modules/pool"
  for_each = var.pools
  name     = each.key
  labels   = each.value.labels
  taints   = each.value.taints
}

module "by_set" {
  source   = "./modules/pool"
  for_each = toset(var.names)
  name     = "${each.key}${each.value}"
}

# One input depends on an output of the same module, which is no cycle.
module "fed" {
  source = "./modules/pool"
  name   = "fed-${module.fed.size}"
}
