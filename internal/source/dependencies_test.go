package source

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
)

func chartText(name, version string, dependencies ...string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\ndependencies: [%s]\n", name, version,
		strings.Join(dependencies, ", "))
}

func packaged(name, version string) []byte {
	return files{name + "/Chart.yaml": chartText(name, version)}.TarGz()
}

func chartRepository(t *testing.T, name string, versions ...string) *chartrepo.Server {
	t.Helper()
	server, err := chartrepo.Serve("")
	must(t, err)
	t.Cleanup(server.Close)
	for _, version := range versions {
		must(t, server.AddArchive(packaged(name, version)))
	}
	return server
}

func TestDependenciesComeFromNamedRepositories(t *testing.T) {
	server := chartRepository(t, "db", "1.0.0", "1.1.0", "2.0.0")
	named := chartSource(server.URL, "other", "1.0.0")
	db := func(version string) string {
		return fmt.Sprintf("{name: db, version: %s, repository: %s/}", version, server.URL)
	}
	app := chartText("app", "1.0.0", db("1.x"))

	_, err := fromArchive(files{"Chart.yaml": app}.TarGz(), "", chartSource(server.URL+"/other", "db", "1.0.0"))
	expectInvalid(t, err, "dependency db", "no component of the bundle names its repository, "+server.URL)
	if server.Answers(http.StatusOK, "index.yaml") > 0 {
		t.Error("a repository that the bundle does not name was asked")
	}
	_, err = fromArchive(files{"Chart.yaml": app, "Chart.lock": chartText("", "", db("2.0.0"))}.TarGz(), "", named)
	expectInvalid(t, err, "Chart.lock", "helm dependency update")

	digests := map[string]string{}
	for name, c := range map[string]struct {
		chart files
		want  string
	}{
		"range":    {files{"Chart.yaml": app}, "1.1.0"},
		"locked":   {files{"Chart.yaml": app, "Chart.lock": chartText("", "", db("1.0.0"))}, "1.0.0"},
		"v1":       {files{"Chart.yaml": "name: app", "requirements.yaml": chartText("", "", db("2.x"))}, "2.0.0"},
		"vendored": {files{"Chart.yaml": app, "charts/db/Chart.yaml": chartText("db", "1.0.5")}, "1.0.5"},
	} {
		artifact, err := fromArchive(c.chart.TarGz(), "", named)
		must(t, err)
		digests[name] = artifact.Digest
		if got, _ := readChartFile(artifact.Files, "charts/db/Chart.yaml"); got.Version != c.want {
			t.Errorf("%s: got version %q in %s", name, got.Version, namesOf(artifact))
		}
	}
	must(t, server.AddArchive(packaged("db", "1.2.0")))
	artifact, err := fromArchive(files{"Chart.yaml": app}.TarGz(), "", named)
	if err != nil || artifact.Digest == digests["range"] {
		t.Errorf("a newer dependency left the digest as it was: %v", err)
	}
}

func TestPackagedDependenciesAreNotFetched(t *testing.T) {
	app := chartText("app", "1.0.0", "{name: my-db, version: 1.x, repository: https://charts.test}")
	for _, name := range []string{"my-db-1.0.0-rc.1.tgz", "my-db.tgz", "renamed.tgz"} {
		artifact, err := fromArchive(files{"Chart.yaml": app, "charts/" + name: ""}.TarGz(), "")
		expectFiles(t, artifact, err, "Chart.yaml charts/"+name)
	}
}

func TestLocalDependencies(t *testing.T) {
	local := func(name, path string) string { return fmt.Sprintf("{name: %s, repository: 'file://%s'}", name, path) }
	tree := files{
		"app/Chart.yaml":     chartText("app", "1.0.0", local("lib", "../lib")),
		"lib/Chart.yaml":     chartText("lib", "1.0.0", local("base", "../base/")),
		"base/Chart.yaml":    chartText("base", "1.0.0"),
		"circle/Chart.yaml":  chartText("circle", "1.0.0", local("circle", ".")),
		"outside/Chart.yaml": chartText("outside", "1.0.0", local("base", "../../base")),
		"rooted/Chart.yaml":  chartText("rooted", "1.0.0", local("base", "/../base")),
	}
	for level := range 9 {
		var dependencies []string
		for i := range 10 {
			dependencies = append(dependencies, local(fmt.Sprint("d", i), fmt.Sprint("../bomb", level+1)))
		}
		tree[fmt.Sprintf("bomb%d/Chart.yaml", level)] = chartText("bomb", "1.0.0", dependencies...)
	}
	tree["bomb9/Chart.yaml"] = chartText("bomb", "1.0.0")

	artifact, err := fromArchive(tree.TarGz(), "app")
	expectFiles(t, artifact, err, "Chart.yaml charts/lib/Chart.yaml charts/lib/charts/base/Chart.yaml")
	for path, want := range map[string]string{
		"circle": "depends on itself", "outside": "has no chart at", "rooted": "has no chart at", "bomb0": "limit",
	} {
		_, err := fromArchive(tree.TarGz(), path)
		expectInvalid(t, err, want)
	}
}

func TestAnArtifactNamesTheRepositoryOfItsNeighbours(t *testing.T) {
	named := v1alpha1.Source{OCI: &v1alpha1.OCISource{URL: "oci://Registry.test/charts/app"}}
	for repository, want := range map[string]bool{
		"oci://registry.test/charts/":  true,
		"oci://registry.test":          false,
		"https://registry.test/charts": false,
		"@alias":                       false,
	} {
		if _, got := repositoryOf(named, dependency{Repository: repository}); got != want {
			t.Errorf("%s: got %t", repository, got)
		}
	}
}
