package inventory

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamlfield"
)

// readKubeletArgs reads the kubelet's flags, given as a map or as a list of names and values.
func (r *reader) readKubeletArgs(node *model.Node, args *yamldoc.Node) {
	for name, value := range args.Entries() {
		r.readKubeletFlag(node, name.Text, value)
	}
	for _, arg := range args.Items() {
		r.readKubeletFlag(node, arg.Get("name").Str(), arg.Get("value"))
	}
}

func (r *reader) readKubeletFlag(node *model.Node, name string, value *yamldoc.Node) {
	for _, n := range yamlfield.OneOrMany(value) {
		switch name {
		case "node-labels":
			r.readLabelText(node, n)
		case "register-with-taints":
			r.readTaintText(node, n)
		}
	}
}

// readNodeRegistration reads the nodeRegistration section of a kubeadm configuration. It reports whether the
// section states the taints, because a control plane then does not get its usual taint.
func (r *reader) readNodeRegistration(node *model.Node, configuration *yamldoc.Node) (statesTaints bool) {
	registration := r.Map(configuration, "nodeRegistration")
	r.readKubeletArgs(node, registration.Get("kubeletExtraArgs"))
	addTaints(node, r.taints(registration, "taints")...)
	return !registration.Get("taints").IsNull()
}

func labelControlPlane(node *model.Node) {
	setDefault(node, controlPlaneRole, oneOf(""))
	node.LateLabels = append(node.LateLabels, corev1.LabelNodeExcludeBalancers)
}

// imageTag returns the tag of a reference such as kindest/node:v1.34.0@sha256:0123.
func imageTag(image string) string {
	image, _, _ = strings.Cut(image, "@")
	return image[strings.LastIndexByte(image, ':')+1:]
}
