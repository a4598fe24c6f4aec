package conformance

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type recordedCluster struct {
	Inventory []json.RawMessage `json:"inventory"`
	Pods      []struct {
		outcome
		Pod json.RawMessage `json:"pod"`
	} `json:"pods"`
}

func TestRecordedVerdicts(t *testing.T) {
	file, err := os.Open("../fixtures/verdicts/kubernetes-1.34.3.jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var cluster recordedCluster
		if err := decoder.Decode(&cluster); err != nil {
			t.Fatal(err)
		}
		var pods []json.RawMessage
		for _, p := range cluster.Pods {
			pods = append(pods, p.Pod)
		}
		errors := errorsOf(t, "", cluster.Inventory, pods)
		for _, p := range cluster.Pods {
			var pod metav1.PartialObjectMetadata
			if err := json.Unmarshal(p.Pod, &pod); err != nil {
				t.Fatal(err)
			}
			checked++
			if !p.agrees(errors[pod.Name]) {
				t.Errorf("%s\nKubernetes: %s %s\nschedlint:  %s", p.Pod, p.Verdict, p.Message, describe(errors[pod.Name]))
			}
		}
	}
	if checked != 3000 {
		t.Errorf("checked %d pods, want 3000", checked)
	}
}
