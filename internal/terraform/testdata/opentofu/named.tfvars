from_named_file = "named"
from_flag       = "named"
