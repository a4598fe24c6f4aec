pools = {
  web = { max = "5", extra = "dropped" }
  db  = { labels = { ssd = true }, taints = [{ key = "dedicated" }], disk = null }
}
number          = "4"
not_nullable    = null
from_auto       = "terraform.tfvars"
from_json       = "terraform.tfvars"
from_named_file = "terraform.tfvars"
