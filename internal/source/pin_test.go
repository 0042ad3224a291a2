package source

import (
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/chartrepo"
	"github.com/platformbundle/operator/test/gitserver"
	testregistry "github.com/platformbundle/operator/test/registry"
)

// edition returns a chart whose only template is named after what it is.
func edition(name, version, template string) []byte {
	return chartrepo.Files{
		"Chart.yaml":            "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n",
		"templates/" + template: "",
	}.In(name).TarGz()
}

func pinWith(t *testing.T, source v1alpha1.Source, keys map[string]string, others ...v1alpha1.Source) v1alpha1.Source {
	t.Helper()
	if keys != nil {
		source.SecretRef = &v1alpha1.ObjectReference{Namespace: "team", Name: "login"}
	}
	pinned, _, err := loopbackFetcher().Session().Pin(t.Context(), secrets{"login": keys}.request(source, others...))
	must(t, err)
	if !Pinned(pinned) {
		t.Errorf("%+v can still move", pinned)
	}
	return pinned
}

func emptyRepository(t *testing.T) *chartrepo.Server {
	t.Helper()
	repo, err := chartrepo.Serve("")
	must(t, err)
	t.Cleanup(repo.Close)
	return repo
}

func TestAPinnedChartIsTheSameOrNothing(t *testing.T) {
	repo := emptyRepository(t)
	must(t, repo.AddArchive(edition("app", "1.0.0", "first")))
	pinned := pinWith(t, chartSource(repo.URL, "app", "1.x"), nil)

	must(t, repo.AddArchive(edition("app", "1.1.0", "newer")))
	artifact, err := fetchWith(t, loopbackFetcher(), pinned, nil)
	expectFiles(t, artifact, err, "Chart.yaml templates/first")

	must(t, repo.AddArchive(edition("app", "1.0.0", "published-again")))
	_, err = fetchWith(t, loopbackFetcher(), pinned, nil)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch, pinned.Helm.Digest, "correct digest")
}

func TestAPinnedURLIsTheSameOrNothing(t *testing.T) {
	repo := emptyRepository(t)
	source := urlSource(repo.Put("all.tgz", chartrepo.Files{"a/a.yaml": "", "b/b.yaml": ""}.TarGz()))
	source.Path = "a"
	pinned := pinWith(t, source, nil)
	artifact, err := fetchWith(t, loopbackFetcher(), pinned, nil)
	expectFiles(t, artifact, err, "a/a.yaml")

	repo.Put("all.tgz", chartrepo.Files{"a/other.yaml": "", "b/b.yaml": ""}.TarGz())
	_, err = fetchWith(t, loopbackFetcher(), pinned, nil)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch)
}

func TestPinsInARegistryOutliveTheirTags(t *testing.T) {
	r, index := testregistry.Start(t), emptyRepository(t)
	digest := r.Push("charts/app", "1.0.0", testregistry.Chart(edition("app", "1.0.0", "first")))
	index.Put("index.yaml", []byte(`entries: {app: [{version: 1.0.0, urls: ["`+r.URL("charts/app")+`:1.0.0"]}]}`))
	listed := chartSource(index.URL, "app", "1.x")
	listed.Helm.PassCredentials = true
	pins := []v1alpha1.Source{
		pinWith(t, chartSource(r.URL("charts"), "app", "1.x"), registryLogin), pinWith(t, listed, registryLogin),
		pinWith(t, artifactSource(v1alpha1.OCISource{URL: r.URL("charts/app"), Tag: "1.0.0"}), registryLogin),
		pinWith(t, artifactSource(v1alpha1.OCISource{URL: r.URL("charts/app"), Semver: "1.x"}), registryLogin),
	}
	if chart := pins[0].Helm; chart.Version != "1.0.0" || chart.Digest != digest {
		t.Errorf("got %+v, want 1.0.0 at %s", chart, digest)
	}
	r.Push("charts/app", "1.0.0", testregistry.Chart(edition("app", "1.0.0", "pushed-again")))
	r.Push("charts/app", "1.1.0", testregistry.Chart(edition("app", "1.1.0", "newer")))
	for _, pinned := range pins {
		artifact, err := fetchWith(t, loopbackFetcher(), pinned, registryLogin)
		expectFiles(t, artifact, err, "Chart.yaml templates/first")
	}

	pins[0].Helm.Version = "1.1.0"
	_, err := fetchWith(t, loopbackFetcher(), pins[0], registryLogin)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch, "has version 1.0.0", "not 1.1.0")
	pins[0].Helm.Digest = "sha256:" + strings.Repeat("0", 64)
	_, err = fetchWith(t, loopbackFetcher(), pins[0], registryLogin)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch, "not the expected sha256:000")
}

func TestGitIsPinnedToItsCommit(t *testing.T) {
	server := gitserver.Start(t)
	repo := server.Create("platform")
	commit := repo.Commit(gitserver.DefaultBranch, files{"a.yaml": "a"})
	repo.AnnotatedTag("v1.0.0", commit)
	login := map[string]string{"username": server.Username, "password": server.Password, "ca.crt": string(server.CA)}
	for _, source := range []v1alpha1.GitSource{{}, {Branch: gitserver.DefaultBranch}, {Tag: "v1.0.0"}, {Semver: "1.x"}} {
		source.URL = repo.HTTPS
		got := *pinWith(t, v1alpha1.Source{Git: &source}, login).Git
		if want := (v1alpha1.GitSource{URL: repo.HTTPS, Commit: commit}); got != want {
			t.Errorf("%+v: got %+v, want %+v", source, got, want)
		}
	}
}

func TestAChartsFloatingDependenciesArePinnedWithIt(t *testing.T) {
	repo := emptyRepository(t)
	must(t, repo.AddArchive(edition("db", "1.0.0", "one")))
	must(t, repo.AddArchive(edition("db", "2.0.0", "two")))
	umbrella := repo.Put("umbrella.tgz", chartrepo.Files{"Chart.yaml": `{apiVersion: v2, name: all, version: 1.0.0, ` +
		`dependencies: [{name: db, version: 1.x, repository: "` + repo.URL + `"}, ` +
		`{name: db, alias: next, version: ">=1.0.0", repository: "` + repo.URL + `/"}]}`}.In("all").TarGz())
	pinned := pinWith(t, urlSource(umbrella), nil, chartSource(repo.URL, "db", "1.0.0"))

	must(t, repo.AddArchive(edition("db", "1.1.0", "newer")))
	must(t, repo.AddArchive(edition("db", "3.0.0", "newest")))
	// No other component names the repository any more.
	artifact, err := fetchWith(t, loopbackFetcher(), pinned, nil)
	expectFiles(t, artifact, err,
		"Chart.yaml charts/db-1/Chart.yaml charts/db-1/templates/two charts/db/Chart.yaml charts/db/templates/one")

	must(t, repo.AddArchive(edition("db", "1.0.0", "published-again")))
	_, err = fetchWith(t, loopbackFetcher(), pinned, nil)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch, "dependency db")
}
