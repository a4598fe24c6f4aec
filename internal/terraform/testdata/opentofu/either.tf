locals { from_tofu_file = "tf" }
