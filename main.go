// Schedlint reports the Kubernetes pods that could never be scheduled on a declared set of nodes.
package main

import "github.com/schedlint/schedlint/lint/cli"

func main() { cli.Main() }
