package render

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
)

func loadChart(files []source.File, out *product) (*chart.Chart, error) {
	buffered, err := chartFiles(files, out)
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, failedf("the chart does not load: %s; check it with helm lint", fault.Clip(err.Error(), 400))
	}
	if loaded.Metadata.Type == "library" {
		return nil, failedf("chart %s is a library, which has no objects; install a chart that uses it", loaded.Name())
	}
	if missing := missingDependencies(loaded); len(missing) > 0 {
		return nil, failedf("chart %s lacks its dependencies %s; run helm dependency build before helm package",
			loaded.Name(), fault.Few(missing, namesShown, ", "))
	}
	sortSubcharts(loaded)
	cleanTemplates(loaded)
	return loaded, nil
}

func missingDependencies(c *chart.Chart) (missing []string) {
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	return missing
}

// sortSubcharts undoes the random order in which Helm loads them.
func sortSubcharts(c *chart.Chart) {
	slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
		return strings.Compare(a.Name()+" "+a.Metadata.Version, b.Name()+" "+b.Metadata.Version)
	})
	for _, sub := range c.Dependencies() {
		sortSubcharts(sub)
	}
}

// scope returns what templates see as their dot, and drops from c the sub-charts that the values turn off.
func (j *job) scope(c *chart.Chart, out *product) (chartutil.Values, error) {
	capabilities, err := j.Capabilities.forChart(c)
	if err != nil {
		return nil, err
	}
	values, err := parseValues(j.Values)
	if err != nil {
		return nil, err
	}
	if j.floatsOnly {
		floatsBelow(math.Inf(1), values)
	}
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return nil, fmt.Errorf("the values do not fit its sub-charts: %w; correct them", err)
	}
	// Helm's own validation would follow a schema's references to files and URLs.
	const skipValidation = true
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(c, values, chartutil.ReleaseOptions{
		Name:      j.Release.Name,
		Namespace: j.Release.Namespace,
		Revision:  j.Release.Revision,
		IsUpgrade: j.Release.IsUpgrade,
		IsInstall: !j.Release.IsUpgrade,
	}, capabilities, skipValidation)
	if err != nil {
		return nil, fmt.Errorf("the values do not fit its defaults: %w; correct them", err)
	}
	merged, _ := scope["Values"].(chartutil.Values)
	return scope, validateValues(c, merged, out)
}

// forChart returns the capabilities in Helm's form, if the chart supports this version of Kubernetes.
func (c Capabilities) forChart(target *chart.Chart) (*chartutil.Capabilities, error) {
	parsed, err := version.ParseGeneric(c.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("the cluster's version is unreadable: %w", err)
	}
	// A vendor's suffix, as in v1.34.3-eks-1, reads as a pre-release, which most constraints exclude.
	if wanted := target.Metadata.KubeVersion; wanted != "" &&
		!chartutil.IsCompatibleRange(wanted, parsed.String()) && !chartutil.IsCompatibleRange(wanted, c.KubeVersion) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and the cluster is %s; choose a version of the chart that fits",
			wanted, c.KubeVersion)
	}
	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{
			Version: c.KubeVersion,
			Major:   strconv.FormatUint(uint64(parsed.Major()), 10),
			Minor:   strconv.FormatUint(uint64(parsed.Minor()), 10),
		},
		APIVersions: c.APIVersions,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}, nil
}

func templateFiles(rendered map[string]string) (files []source.File) {
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, "NOTES.txt") && strings.TrimSpace(rendered[name]) != "" {
			files = append(files, source.File{Name: name, Data: []byte(rendered[name])})
		}
	}
	return files
}
