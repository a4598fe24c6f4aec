variable "overridden" { default = "second" }
