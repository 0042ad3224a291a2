package source

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	maxChartFileBytes  = 256 << 10
	maxDependencies    = 100
	maxDeclared        = 500
	maxDependencyDepth = 10
)

type dependency struct {
	Name       string `yaml:"name"`
	Version    string `yaml:"version"`
	Repository string `yaml:"repository"`
}

// chartFile is what is needed of Chart.yaml, Chart.lock and their forerunners.
type chartFile struct {
	Name         string       `yaml:"name"`
	Version      string       `yaml:"version"`
	Dependencies []dependency `yaml:"dependencies"`
}

// readChartFile returns an empty file for a missing one, and false for one that cannot be read.
func readChartFile(files tree, name string) (file chartFile, ok bool) {
	data, _ := files.file(name)
	if len(data) > maxChartFileBytes {
		return chartFile{}, false
	}
	if err := unmarshalYAML(manifest.CleanText(data), &file); err != nil {
		return chartFile{}, false
	}
	return file, true
}

var (
	chartName     = regexp.MustCompile(`^[a-zA-Z0-9][-._a-zA-Z0-9]*$`)
	packagedChart = regexp.MustCompile(`^(.+?)(?:-v?\d+\.\d+.*)?\.tgz$`)
)

// missingDependencies returns those that charts/ lacks and that say where they are, at their locked versions. What
// is wrong with a chart beyond that is for the renderer to say.
func missingDependencies(files tree) ([]dependency, error) {
	declaredIn, lockedIn := ChartFile, "Chart.lock"
	if files.hasFile("requirements.yaml") {
		declaredIn, lockedIn = "requirements.yaml", "requirements.lock"
	}
	declared, _ := readChartFile(files, declaredIn)
	lock, lockReadable := readChartFile(files, lockedIn)
	switch {
	case len(declared.Dependencies) == 0:
		return nil, nil
	case max(len(declared.Dependencies), len(lock.Dependencies)) > maxDeclared: // Each is compared with each.
		return nil, invalidf("the chart lists more than the limit of %d dependencies; split it", maxDeclared)
	}
	present := subchartNames(files.below("charts"))
	wanted := func(name string) bool {
		return slices.ContainsFunc(declared.Dependencies, func(d dependency) bool { return d.Name == name })
	}
	// An archive that is named after no dependency may be any of them.
	if slices.ContainsFunc(present.packaged, func(name string) bool { return !wanted(name) }) {
		return nil, nil
	}
	var missing []dependency
	for _, d := range declared.Dependencies {
		if d.Repository == "" || !chartName.MatchString(d.Name) || slices.Contains(present.packaged, d.Name) ||
			slices.Contains(present.unpacked, d.Name) {
			continue
		}
		if files.hasFile(lockedIn) && !d.isLocal() {
			i := slices.IndexFunc(lock.Dependencies, d.admits)
			if !lockReadable || i < 0 {
				return nil, invalidf("%s has no version of dependency %s that agrees with %s; "+
					"run helm dependency update",
					lockedIn, d.Name, declaredIn)
			}
			d.Version = lock.Dependencies[i].Version
		}
		if !slices.Contains(missing, d) {
			missing = append(missing, d)
		}
		if len(missing) > maxDependencies {
			return nil, invalidf("the chart lacks more than the limit of %d dependencies; "+
				"put them in its charts folder", maxDependencies)
		}
	}
	return missing, nil
}

type subcharts struct{ packaged, unpacked []string }

func subchartNames(charts tree) (names subcharts) {
	for _, name := range charts.list() {
		if strings.HasSuffix(name, "/") {
			file, _ := readChartFile(charts, name+ChartFile)
			names.unpacked = append(names.unpacked, file.Name)
		} else if match := packagedChart.FindStringSubmatch(name); match != nil {
			names.packaged = append(names.packaged, match[1])
		}
	}
	return names
}

func (d dependency) isLocal() bool { return strings.HasPrefix(d.Repository, "file://") }

func (d dependency) admits(locked dependency) bool {
	if locked.Name != d.Name {
		return false
	}
	_, ok := pickVersion([]string{locked.Version}, cmp.Or(d.Version, ">=0.0.0-0"))
	return ok
}

// dependency returns the files of a chart that the chart in the last of parents needs.
func (a *assembly) dependency(ctx context.Context, d dependency, parents []string) (tree, error) {
	if d.isLocal() {
		return a.localDependency(ctx, strings.TrimPrefix(d.Repository, "file://"), parents)
	}
	if a.request.Source.Verify != nil {
		return nil, invalidf("it is not in the signed chart, and nothing unsigned is added to one; " +
			"run helm dependency build before helm package")
	}
	version, digest := d.pinnedIn(a.request.Source)
	for _, other := range slices.Concat(a.request.Bundle, dependencySources(a.request.Source)) {
		repo, named := repositoryOf(other, d)
		if !named {
			continue
		}
		request := a.request
		request.Source = v1alpha1.Source{SecretRef: other.SecretRef, Identity: other.Identity}
		request.Source.Helm = &v1alpha1.HelmSource{
			Repo: repo, Chart: d.Name, Version: version, Digest: digest,
			PassCredentials: other.Helm != nil && other.Helm.PassCredentials,
		}
		resolved, err := a.session.Resolve(ctx, request)
		if err != nil {
			return nil, err
		}
		chart, err := resolved.load(ctx)
		if err != nil {
			return nil, err
		}
		a.noteDependency(request.Source, resolved.Version, chart)
		files, err := newFollower(chart).listAll(chart.files.wrapper())
		if err != nil {
			return nil, at(chart.place, err)
		}
		return files, a.admit(files)
	}
	return nil, invalidf("it is not in the chart's charts folder, and "+
		"no component of the bundle names its repository, %s; "+
		"run helm dependency build and keep the result, or add a component from that repository",
		displayRaw(d.Repository))
}

func (a *assembly) localDependency(ctx context.Context, relative string, parents []string) (tree, error) {
	folder := path.Join(parents[len(parents)-1], relative)
	if folder == "." {
		folder = ""
	}
	shown, outside := fault.Clip(relative, 200), path.IsAbs(relative) || strings.HasPrefix(folder+"/", "../")
	folder, err := a.realPath(folder)
	switch {
	case err != nil && !outside:
		return nil, err
	case outside || !a.hasFile(path.Join(folder, ChartFile)):
		return nil, invalidf("the source has no chart at file://%s; "+
			"correct the dependency, or add the chart to the source", shown)
	case slices.Contains(parents, folder):
		return nil, invalidf("file://%s depends on itself; break the circle", shown)
	case len(parents) > maxDependencyDepth:
		return nil, invalidf("dependencies are nested deeper than the limit of %d; flatten them", maxDependencyDepth)
	}
	return a.chartAt(ctx, folder, parents)
}

// repositoryOf returns a dependency's repository as a source spells it, if that source names it.
func repositoryOf(s v1alpha1.Source, d dependency) (repo string, named bool) {
	switch {
	case s.Helm != nil:
		repo = s.Helm.Repo
	case s.OCI != nil:
		repo = folderOf(s.OCI.URL)
	default:
		return "", false
	}
	ours, err := parseLocation(repo)
	theirs, theirErr := parseLocation(d.Repository)
	return repo, err == nil && theirErr == nil && originOf(ours) == originOf(theirs) &&
		strings.TrimSuffix(ours.Path, "/") == strings.TrimSuffix(theirs.Path, "/")
}
