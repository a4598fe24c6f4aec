package helm

import (
	"os"
	"strings"
	"testing"
)

func TestTheDefaultVersionIsThatOfTheLinkedAPI(t *testing.T) {
	modules, err := os.ReadFile("../../../go.mod")
	minor := strings.Split(DefaultKubeVersion, ".")[1]
	if err != nil || !strings.Contains(string(modules), "k8s.io/api v0."+minor+".") {
		t.Errorf("go.mod does not require k8s.io/api v0.%s: %v", minor, err)
	}
}

func TestAVersionIsShownToChartsAsAClusterGivesIt(t *testing.T) {
	for given, want := range map[string]string{"1.30": "v1.30.0", "v1.29.4": "v1.29.4",
		"1.31.2-eks-7f9249a": "v1.31.2-eks-7f9249a"} {
		if seen, err := capabilities(given, nil); err != nil || seen.KubeVersion.Version != want {
			t.Errorf("%s gives %v, %v", given, seen, err)
		}
	}
}
