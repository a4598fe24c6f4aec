// Package conformance holds schedlint's verdicts to those of Kubernetes.
//
// A plain go test replays verdicts that were recorded from a real control plane. With the build tag
// conformance, the tests also start etcd, kube-apiserver, kube-scheduler and kube-controller-manager
// from the PATH, on loopback, and compare the two on seeded random clusters.
package conformance
