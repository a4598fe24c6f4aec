locals { from_tofu_file = "tofu" }
