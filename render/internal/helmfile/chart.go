package helmfile

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// localChart returns the folder or archive that a chart's name stands for, or "". A folder beside the state file
// wins even if its name looks like repository/chart.
func (r *Release) localChart(chart string) string {
	if chart == "" || url.MatchString(chart) {
		return ""
	}
	local := join(r.state.dir, chart)
	info, err := r.reader.files.Stat(local)
	if err != nil || !info.IsDir() && !helm.IsArchive(local) {
		return ""
	}
	return local
}

// chartRef says where a chart is. For one that cannot be had, it lists the reason and returns the zero ChartRef.
func (r releaseReader) chartRef(chart, version string) (helm.ChartRef, error) {
	if local := r.localChart(chart); local != "" {
		return helm.ChartRef{Path: local}, nil
	}
	if r.unknowns.placeholderIn(version) != "" {
		r.unknowns.noteDecision(version, r.Pos)
		version = ""
	}
	if strings.HasPrefix(chart, "oci://") && r.unknowns.placeholderIn(chart) == "" {
		return gitops.SplitOCI(chart, version), nil
	}
	alias, name, hasAlias := strings.Cut(chart, "/")
	repositories := r.state.spec.Get("repositories").Items()
	i := slices.IndexFunc(repositories, func(entry *yamldoc.Node) bool { return entry.Get("name").Str() == alias })
	if hasAlias && i >= 0 {
		return r.repositoryChart(repositories[i], name, version)
	}
	if r.isPath(chart) {
		return r.findChart(chart)
	}
	if r.state.lacksBase {
		return helm.ChartRef{Name: name, Version: version}, nil
	}
	// The repository may be one that the deploy job adds to Helm.
	return helm.ChartRef{Name: name, Version: version, Repository: "@" + alias}, nil
}

// dependencies returns the subcharts that the release adds to its chart.
func (r releaseReader) dependencies() ([]helm.Dependency, error) {
	var dependencies []helm.Dependency
	for _, entry := range r.spec.Get("dependencies").Items() {
		ref, err := r.chartRef(entry.Get("chart").Str(), entry.Get("version").Str())
		if err != nil {
			return nil, err
		}
		if ref.Path != "" || ref.Name != "" {
			dependencies = append(dependencies, helm.Dependency{Chart: ref, Alias: entry.Get("alias").Str()})
		}
	}
	return dependencies, nil
}

// findChart looks for a chart that is given as a path or a URL.
func (r releaseReader) findChart(chart string) (helm.ChartRef, error) {
	written := &yamldoc.Node{Pos: r.Pos, Kind: yamldoc.String, Text: chart}
	if own := r.spec.Get("chart"); own.Str() == chart {
		written.Pos = own.Pos
	}
	paths, err := r.find(r.state.dir, written, fileUse{noun: "chart"})
	return helm.ChartRef{Path: cmp.Or(paths...), Pulled: true}, err
}

// isPath reports whether a chart that is not on disk is written as a path or a URL, and not as repository/chart.
func (r releaseReader) isPath(chart string) bool {
	first, _, _ := strings.Cut(chart, "/")
	return strings.Count(chart, "/") != 1 || first == "" || first == "." || first == ".." ||
		r.unknowns.placeholderIn(chart) != ""
}

func (r releaseReader) repositoryChart(repository *yamldoc.Node, name, version string) (helm.ChartRef, error) {
	address := strings.TrimSuffix(repository.Get("url").Str(), "/")
	if parts := gitURL.FindStringSubmatch(address); parts != nil {
		return r.findChart("git::" + parts[1] + "@" + path.Join(parts[2], name) + parts[3])
	}
	version, err := r.lockedVersion(name, version)
	switch {
	case r.unknowns.placeholderIn(address) != "":
		return helm.ChartRef{Name: path.Base(name), Version: version}, err
	case repository.Get("oci").IsTrue():
		return gitops.SplitOCI("oci://"+strings.TrimPrefix(address, "oci://")+"/"+name, version), err
	}
	return helm.ChartRef{Name: name, Version: version, Repository: address}, err
}

// lockedVersion returns the version that the state's lock file gives a chart, or else the one that was asked for.
func (r releaseReader) lockedVersion(name, wanted string) (string, error) {
	stem := strings.TrimSuffix(filepath.Base(r.state.path), ".gotmpl")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	file, err := r.files.Text(join(r.state.dir, cmp.Or(r.state.spec.Get("lockFilePath").Str(), stem+".lock")))
	if errors.Is(err, fs.ErrNotExist) {
		return wanted, nil
	}
	if err != nil {
		return "", definiteError{err}
	}
	roots, err := yamldoc.ParseAll(file)
	if err != nil {
		return "", definiteError{err}
	}
	allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return wanted, nil // A digest or a tag is as exact as a lock.
	}
	for _, locked := range cmp.Or(roots...).Get("dependencies").Items() {
		version, err := semver.NewVersion(locked.Get("version").Str())
		if err == nil && locked.Get("name").Str() == name && allowed.Check(version) {
			return version.Original(), nil
		}
	}
	r.unknowns.list(model.Unchecked{
		Code: model.Unsupported, Pos: yamldoc.Pos{File: file}, Help: "run `helmfile deps`",
		Reason: file.Name + " locks no fitting version of the chart " + name + ", so the release's own is used",
	})
	return wanted, nil
}
