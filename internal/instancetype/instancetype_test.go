package instancetype

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

// describe gives the architecture, the vCPUs, the MiB, and "gpu" if there can be one.
func describe(l Limits) string {
	text := fmt.Sprintf("%s %d %d", l.Arch, l.CPU.Whole/1000, l.Memory.Whole>>20)
	if !l.NoGPU {
		text += " gpu"
	}
	return strings.TrimSpace(text)
}

func TestWhatANameImplies(t *testing.T) {
	for name, want := range map[string]string{
		"m5.large":                  "amd64 2 8192",
		"m7g.medium":                "arm64 1 4096",
		"t4g.small":                 "arm64 2 2048",
		"t3.medium":                 "amd64 2 4096",
		"c7i-flex.2xlarge":          "amd64 8 16384",
		"c5n.18xlarge":              "amd64 72 196854",
		"r7iz.metal-32xl":           "amd64 128 1048576",
		"m5.metal":                  "amd64 0 0",
		"c4.8xlarge":                "amd64 0 0",
		"g3.4xlarge":                "amd64 16 174818 gpu",
		"g5g.xlarge":                "arm64 4 16384 gpu",
		"g6f.large":                 "amd64 2 8192 gpu",
		"p6e-gb200.36xlarge":        "arm64 144 2359296 gpu",
		"Standard_D4ps_v5":          "arm64 4 16384",
		"standard_e8-4ds_v5":        "amd64 8 65536",
		"Standard_F8s_v2":           "amd64 8 16384",
		"Standard_DS5_v2":           "amd64 0 0",
		"Standard_NC24ads_A100_v4":  "24 0 gpu",
		"n2-highcpu-8":              "amd64 8 8192",
		"c4a-highmem-4-lssd":        "arm64 4 32768",
		"c3-highcpu-192-metal":      "amd64 0 0",
		"e2-medium":                 "amd64 2 4096",
		"custom-6-23040":            "amd64 6 23040 gpu",
		"g2-standard-4":             "amd64 4 16384 gpu",
		"m12.large":                 "0 0 gpu",
		"q7.large":                  "0 0 gpu",
		"Standard_D4s_v12":          "0 0 gpu",
		"n9-standard-4":             "0 0 gpu",
		"cx22":                      "0 0 gpu",
		"m99999999999999999999.big": "0 0 gpu",
	} {
		if got := describe(parse(name).limits()); got != want {
			t.Errorf("%s implies %q, not %q", name, got, want)
		}
	}
}

func TestWhatAProviderLeavesToPods(t *testing.T) {
	for name, want := range map[string]string{
		"m5.large":        "1930m 7354Mi",
		"e2-medium":       "940m 2890Mi",
		"n2-standard-8":   "7910m 28367Mi",
		"Standard_D4s_v5": "3860m 15306Mi",
	} {
		l := parse(name).limits()
		if got := fmt.Sprintf("%dm %dMi", l.CPU.Usual, l.Memory.Usual>>20); got != want {
			t.Errorf("%s leaves %s, not %s", name, got, want)
		}
	}
}

func TestLabelsDescribeOneMachineTogether(t *testing.T) {
	const (
		instance = "karpenter.k8s.aws/instance-"
		typeKey  = "node.kubernetes.io/instance-type"
		archKey  = "kubernetes.io/arch"
		none     = "no machine"
	)
	in := func(values ...string) model.LabelChoice { return model.LabelChoice{Values: values} }
	type choices = map[string]model.LabelChoice
	for _, test := range []struct {
		name   string
		labels choices
		want   string
	}{
		{"no label bounds nothing", nil, "0 0 gpu"},
		{"of several types the largest counts", choices{typeKey: in("m5.large", "c7g.xlarge")}, "4 8192"},
		{"one unknown type lifts every bound", choices{typeKey: in("m5.large", "q7.large")}, "0 0 gpu"},
		{
			"the architecture picks among the types",
			choices{typeKey: in("m5.4xlarge", "m7g.large"), archKey: in("arm64")}, "arm64 2 8192",
		},
		{"a type has one architecture", choices{typeKey: in("m5.large"), archKey: in("arm64")}, none},
		{"a family lies in one category", choices{instance + "family": in("g5"), instance + "category": in("c")}, none},
		{
			"a type must be of an allowed generation",
			choices{typeKey: in("m5.large"), instance + "generation": {Any: true, Above: new(int64(5))}}, none,
		},
		{
			"a family and a count of vCPUs bound the memory",
			choices{instance + "family": in("m6a"), instance + "cpu": in("4", "8")}, "amd64 8 32768",
		},
		{"Lt bounds the vCPUs", choices{instance + "cpu": {Any: true, Below: new(int64(17))}}, "16 0 gpu"},
		{"sizes bound the vCPUs", choices{instance + "size": in("large", "2xlarge")}, "8 0 gpu"},
		{
			"a GPU's label needs a category with GPUs",
			choices{instance + "category": in("c", "m"), "nvidia.com/gpu.present": in("true")}, none,
		},
		{
			"an N1 with no accelerator has no GPU",
			choices{typeKey: in("n1-standard-4"), googleAcceleratorLabel: {Optional: true}}, "amd64 4 16384",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			node := model.Node{Choices: test.labels}
			got := none
			if limits, found := Match(node.Label); found {
				got = describe(limits)
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
