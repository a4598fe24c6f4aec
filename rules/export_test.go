package rules

// Example returns the files of a rule's example by name, its arguments, and the edit that fixes it.
func (r Rule) Example() (files map[string]string, arguments, before, after string) {
	files = map[string]string{}
	for _, f := range r.example.files {
		files[f.name] = f.text
	}
	return files, r.example.arguments, r.example.before, r.example.after
}

// Pod and Workload write manifests as the examples do.
var (
	Pod      = podManifest
	Workload = workloadManifest
)

const WebAndDB = webAndDB
