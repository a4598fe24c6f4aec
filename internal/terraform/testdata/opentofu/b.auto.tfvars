from_auto       = "b"
from_named_file = "b"
