package admission

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

const everyAddress = "0.0.0.0"

// A HostPort is a port that a pod holds on its node.
type HostPort struct {
	Number   int32
	Protocol corev1.Protocol
	Address  string
	// Path leads from the pod spec to the number.
	Path yamldoc.Path
}

// Conflicts reports whether one node cannot give out both ports.
func (p HostPort) Conflicts(other HostPort) bool {
	return p.Number == other.Number && p.Protocol == other.Protocol &&
		(p.Address == other.Address || p.Address == everyAddress || other.Address == everyAddress)
}

// InSidecar reports whether the port is a sidecar's.
func (p HostPort) InSidecar() bool { return p.Path[0].Key == "initContainers" }

// String gives "9100/TCP".
func (p HostPort) String() string { return fmt.Sprintf("%d/%s", p.Number, p.Protocol) }

// hostPort returns what a container's port takes on the node. On the host's network, every port does.
func hostPort(spec *corev1.PodSpec, at ContainerIndex, index int, port corev1.ContainerPort) (HostPort, bool) {
	number := port.HostPort
	field := "hostPort"
	if number == 0 && spec.HostNetwork {
		number = port.ContainerPort
		field = "containerPort"
	}
	if number == 0 {
		return HostPort{}, false
	}
	return HostPort{number, cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostIP,
		at.Path("ports").Index(index).Key(field)}, true
}

// hostPorts lists the ports of the containers that run for the pod's whole life.
func hostPorts(spec *corev1.PodSpec) []HostPort {
	var held []HostPort
	for at, c := range Containers(spec) {
		if at.Init && (c.RestartPolicy == nil || *c.RestartPolicy != corev1.ContainerRestartPolicyAlways) {
			continue
		}
		for i, port := range c.Ports {
			if p, ok := hostPort(spec, at, i, port); ok {
				p.Address = cmp.Or(p.Address, everyAddress)
				held = append(held, p)
			}
		}
	}
	return held
}

func (r *review) validatePorts() {
	var taken []HostPort
	for at, c := range Containers(&r.spec) {
		if at.Init {
			taken = nil // Init containers run one at a time.
		}
		for i, port := range c.Ports {
			p, ok := hostPort(&r.spec, at, i, port)
			if !ok {
				continue
			}
			switch {
			case p.Number < 1 || p.Number > 65535:
				r.refuse(p.Path, fmt.Sprintf("is %d, which is no port", p.Number), "use a number from 1 to 65535")
			case r.spec.HostNetwork && !at.Init && p.Number != port.ContainerPort:
				r.refuse(p.Path, "differs from containerPort, although hostNetwork is true",
					"remove hostPort, or make the two equal")
			case slices.ContainsFunc(taken, func(t HostPort) bool { return t.Address == p.Address && t.Conflicts(p) }):
				r.refuse(p.Path, "takes host port "+p.String()+" a second time",
					"remove one of the two, or change its number")
			}
			oneOf(r, p.Path[:len(p.Path)-1], "protocol", p.Protocol, corev1.ProtocolTCP, corev1.ProtocolUDP,
				corev1.ProtocolSCTP)
			taken = append(taken, p)
		}
	}
}
