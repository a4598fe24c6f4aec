package helm

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"
)

// DefaultKubeVersion is the release of Kubernetes that the linked k8s.io/api belongs to. As a library,
// Helm would assume 1.20.
const DefaultKubeVersion = "1.37.0"

// CheckKubeVersion refuses a text that Helm cannot use as a Kubernetes version.
func CheckKubeVersion(version string) error {
	_, err := capabilities(version, nil)
	return err
}

func capabilities(kubeVersion string, apiVersions []string) (*chartutil.Capabilities, error) {
	version, err := semver.NewVersion(kubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%q is not a Kubernetes version such as 1.34", kubeVersion)
	}
	c := chartutil.DefaultCapabilities.Copy()
	c.KubeVersion = chartutil.KubeVersion{
		Version: "v" + version.String(),
		Major:   strconv.FormatUint(version.Major(), 10),
		Minor:   strconv.FormatUint(version.Minor(), 10),
	}
	c.APIVersions = slices.Concat(c.APIVersions, apiVersions)
	return c, nil
}
