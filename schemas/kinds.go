package schemas

import _ "embed"

// Kinds is the table that says where each kind of object keeps its pod templates.
//
//go:embed kinds.yaml
var Kinds string
