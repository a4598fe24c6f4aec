// Package schemas holds the JSON Schemas of the inventory, the configuration and the report, and the
// table of workload kinds.
package schemas

import _ "embed"

// Kinds is the table that says where each kind of object keeps its pod templates.
//
//go:embed kinds.yaml
var Kinds string
