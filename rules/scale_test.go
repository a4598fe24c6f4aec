package rules_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// BenchmarkCheck places and checks 5,000 Deployments on nodes in 20 groups, with hostnames all different.
func BenchmarkCheck(b *testing.B) {
	templates := make([]*model.Template, 5000)
	for i := range templates {
		name := fmt.Sprint("w", i)
		pool := fmt.Sprint("pool", i%20)
		own := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
		spec := corev1.PodSpec{
			NodeSelector: map[string]string{"pool": pool},
			Tolerations:  []corev1.Toleration{{Key: "dedicated", Value: pool}},
			Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: cpu(1),
				Limits: cpu(2)}}},
		}
		switch i % 7 {
		case 1:
			spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{TopologyKey: hostname, MaxSkew: 1,
				WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: own}}
		case 2:
			spec.NodeSelector[hostname] = fmt.Sprint("n", i%40)
		}
		templates[i] = newTemplate(name, spec)
		templates[i].Replicas = 2
	}
	for _, size := range []int{50, 5000} {
		nodes := make([]*model.Node, size)
		for i := range nodes {
			name := fmt.Sprint("n", i)
			pool := fmt.Sprint("pool", i%20)
			nodes[i] = &model.Node{
				Name: name, MaxNodes: 1, Labels: map[string]string{hostname: name, "pool": pool}, Capacity: cpu(1000),
				Taints: []model.Taint{{Taint: corev1.Taint{Key: "dedicated", Value: pool,
					Effect: corev1.TaintEffectNoSchedule}}},
			}
		}
		b.Run(fmt.Sprint(size, " nodes"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if findings := findingsOf(clusterOf(nodes...), templates...); len(findings) > 0 {
					b.Fatal(transcript(findings[:1]))
				}
			}
		})
	}
}
