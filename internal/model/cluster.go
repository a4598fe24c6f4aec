package model

// A Cluster is a cluster of the configuration, as Argo CD would know it.
type Cluster struct {
	Name string
	// Server is the URL of its API server, or "" if unstated. It is never contacted.
	Server string
	Labels map[string]string
}
