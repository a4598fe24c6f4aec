package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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

// capabilities gives what the release's chart sees of the cluster and of Helm.
func (r *rendering) capabilities() (*chartutil.Capabilities, error) {
	kubeVersion := cmp.Or(r.release.KubeVersion, r.KubeVersion, DefaultKubeVersion)
	seen, err := capabilities(kubeVersion, slices.Concat(r.APIVersions, r.release.APIVersions, r.assumedAPIs))
	if err != nil {
		return nil, err
	}
	if r.release.LiveAPIs {
		minor, _ := strconv.Atoi(seen.KubeVersion.Minor) // It was written from a number.
		seen.APIVersions = append(seen.APIVersions, servedKinds(minor)...)
	}
	if r.release.Helm4 {
		seen.HelmVersion.Version = helm4Version
	}
	// A vendor's suffix, as in v1.33.2-eks-1a2b3c4, would count as a pre-release and fit no plain range.
	release, _, _ := strings.Cut(seen.KubeVersion.Version, "-")
	if wanted := r.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, release) {
		return nil, fmt.Errorf("the chart requires kubeVersion %s, and the cluster's is %s", wanted, seen.KubeVersion.Version)
	}
	// Argo CD takes the suffix off for the templates too.
	if r.release.Helm4 && r.release.InstallOnly {
		seen.KubeVersion.Version = release
	}
	return seen, nil
}
