package source

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func serveRepository(t *testing.T) *site {
	t.Helper()
	archive := chartArchive(t)
	elsewhere := serveFiles(t, map[string]string{"/app.tgz": string(archive)})
	return serveFiles(t, map[string]string{
		"/charts/app.tgz": string(archive), "/charts/login": "<html>", "/page/index.yaml": "<html>",
		"/charts/index.yaml": fmt.Sprintf(`apiVersion: v1
entries:
  app:
  - {version: 7.0.0, urls: [app.tgz], digest: %s}
  - {version: v6.0.0, urls: [app.tgz]}
  - {version: 5.0.0, urls: ["oci://registry.test/app", "%s/app.tgz"]}
  - {version: 4.0.0, urls: [app.tgz], digest: "0000"}
  - {version: 3.0.0, urls: ["s3://bucket/app.tgz"]}
  - {version: 2.0.0, urls: [login]}
  - {version: 1.0.0, urls: [gone.tgz]}
`, strings.TrimPrefix(digestOf(archive), "sha256:"), elsewhere.URL),
	})
}

func TestHelmFindsTheChart(t *testing.T) {
	server := serveRepository(t)
	for _, version := range []string{"7.0.0", "v7.0.0", "6.0.0", "v6.0.0", "5.0.0"} {
		for _, path := range []string{"/charts", "/charts/"} {
			source := v1alpha1.HelmSource{Repo: server.URL + path, Chart: "app", Version: version}
			artifact, err := loopbackFetcher().Session().helm(t.Context(), source)
			if err != nil || namesOf(artifact) != "Chart.yaml templates/a.yaml" {
				t.Errorf("%+v: got %+v, %v", source, artifact, err)
			}
		}
	}
}

func TestHelmFailures(t *testing.T) {
	server := serveRepository(t)
	for _, c := range []struct {
		path, chart, version string
		class                fault.Class
		reason               v1alpha1.Reason
		want                 string
	}{
		{"/charts", "app", "9.0.0", fault.Blocked, v1alpha1.ReasonSourceUnavailable,
			"7.0.0, v6.0.0, 5.0.0, 4.0.0, 3.0.0, and 2 more"},
		{"/charts", "ap", "7.0.0", fault.Blocked, v1alpha1.ReasonSourceUnavailable, "no chart ap;"},
		{"/charts", "app", "4.0.0", fault.Invalid, v1alpha1.ReasonChecksumMismatch, "sha256:0000"},
		{"/charts", "app", "3.0.0", fault.Invalid, v1alpha1.ReasonSourceInvalid, "no http, https or oci URL"},
		{"/charts", "app", "2.0.0", fault.Invalid, v1alpha1.ReasonSourceInvalid,
			"is an HTML page, not a chart archive"},
		{"/charts", "app", "1.0.0", fault.Blocked, v1alpha1.ReasonSourceUnavailable, "/charts/gone.tgz"},
		{"/page", "app", "1.0.0", fault.Blocked, v1alpha1.ReasonSourceUnavailable, "is an HTML page, not the index"},
		{"", "app", "1.0.0", fault.Blocked, v1alpha1.ReasonSourceUnavailable, "/index.yaml: the server answered 404"},
	} {
		source := v1alpha1.HelmSource{Repo: server.URL + c.path + "?" + token, Chart: c.chart, Version: c.version}
		_, err := loopbackFetcher().Session().helm(t.Context(), source)
		expectFault(t, err, c.class, c.reason, c.want)
	}
}

func TestAHundredComponentsDownloadOnce(t *testing.T) {
	server, f := serveRepository(t), loopbackFetcher()
	// The components are those of one bundle, and then each of its own. The index is recent, and the chart cached.
	shared := f.Session()
	for _, sessionOf := range []func() *Session{func() *Session { return shared }, f.Session} {
		const requests = 2
		var components sync.WaitGroup
		for range 100 {
			components.Go(func() {
				session := sessionOf()
				source := v1alpha1.HelmSource{Repo: server.URL + "/charts", Chart: "app", Version: "7.0.0"}
				if _, err := session.helm(t.Context(), source); err != nil {
					t.Error(err)
				}
			})
		}
		components.Wait()
		if len(server.seen()) != requests {
			t.Fatalf("got %d requests, want %d", len(server.seen()), requests)
		}
	}
}

func TestTheIndexMayTravelCompressed(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = zipped.Write([]byte("entries:\n  listed: []\n"))
		_ = zipped.Close()
	})
	_, err := loopbackFetcher().Session().helm(t.Context(), v1alpha1.HelmSource{Repo: server.URL, Chart: "app"})
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "it has: listed")
}

func TestTheRepositoryQueryStaysOnItsHost(t *testing.T) {
	indexURL, err := url.Parse("https://a.test/charts/index.yaml?key=1")
	must(t, err)
	for reference, want := range map[string]string{
		"x.tgz":                "https://a.test/charts/x.tgz?key=1",
		"../x.tgz?own=2":       "https://a.test/x.tgz?own=2",
		"//b.test/x.tgz":       "https://b.test/x.tgz",
		"https://b.test/x.tgz": "https://b.test/x.tgz",
	} {
		if got, ok := chartURL(indexURL, []string{reference}); !ok || got.String() != want {
			t.Errorf("%s: got %v", reference, got)
		}
	}
}

func TestIndexLayouts(t *testing.T) {
	const usual = "apiVersion: v1\nentries:\n  a:\n  - description: |\n      app:\n\n    version: 1.0.0\n" +
		"# note\n  \"app\":\n  - version: 1.10\n    urls:\n    - x.tgz\n  z: []\ngenerated: now\n"
	for name, text := range map[string]string{
		"usual":    usual,
		"Windows":  "\uFEFF" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"UTF-16":   inUTF16(usual),
		"indented": "entries:\n    a: []\n    app:\n        - version: '1.10'\n          urls: [x.tgz]\n    z: []",
		"folded": "entries:\n  a:\n  - description: \"one\ntwo\"\n" +
			"  app:\n  - {version: '1.10', urls: [x.tgz]}\n  z: []",
		"anchors": "entries:\n  a:\n  - urls: &u [x.tgz]\n  app:\n  - {version: '1.10', urls: *u}\n  z: []",
		"flow":    "entries:\n  a: []\n  app: [{version: '1.10', urls: [x.tgz]}]\n  z: []",
		"JSON":    `{"entries": {"a": [], "app": [{"version": "1.10", "urls": ["x.tgz"]}], "z": []}}`,
	} {
		x := newIndex([]byte(text))
		got, err := x.versions("app")
		if err != nil || !reflect.DeepEqual(got, []chartVersion{{Version: "1.10", URLs: []string{"x.tgz"}}}) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if !slices.Equal(x.charts(), []string{"a", "app", "z"}) {
			t.Errorf("%s: got the charts %v", name, x.charts())
		}
	}
}

func TestAMalformedIndexIsNoEmptyOne(t *testing.T) {
	versions, err := newIndex([]byte("entries:\n  a: []\n\tapp:\n\t- version: 1.0.0\n")).versions("app")
	if err == nil {
		t.Errorf("got %v", versions)
	}
}

func TestOnlyTheWantedChartIsParsed(t *testing.T) {
	versions, err := newIndex([]byte("entries:\n  broken:\n  - [\n  app:\n  - version: 1.0.0\n")).versions("app")
	if err != nil || len(versions) != 1 {
		t.Errorf("got %v, %v", versions, err)
	}
}

func TestAnIndexBombIsRefused(t *testing.T) {
	aliases := "&a !!binary " + strings.Repeat("A", 1<<20) + strings.Repeat(", *a", 8)
	indexes := map[string]string{
		"/aliases/index.yaml": "entries:\n  app:\n  - urls: [" + aliases + "]",
		"/wide/index.yaml":    inUTF16("entries:\n  app:\n" + strings.Repeat("  -\n", maxYAMLValues)),
		"/breaks/index.yaml":  "entries:\n  app:\n" + strings.Repeat("  -\u2028", maxYAMLValues),
		"/block/index.yaml":   "entries:\n  app:\n" + strings.Repeat("  -\n", maxYAMLValues),
		"/flow/index.yaml":    "entries: {app: [" + strings.Repeat("a,", maxYAMLValues) + "]}",
		"/json/index.yaml":    `{"entries": {"app": [` + strings.Repeat("{},", maxJSONValues+1) + "{}]}}",
	}
	server := serveFiles(t, indexes)
	for path := range indexes {
		_, err := fetchWith(t, loopbackFetcher(), chartSource(server.URL+folderOf(path), "app", "1.x"), nil)
		expectInvalid(t, err, "limit of 1000000 values")
	}
}

// inUTF16 encodes ASCII text as Windows PowerShell does.
func inUTF16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestAnOverlongVersionIsPassedOver(t *testing.T) {
	server := serveFiles(t, map[string]string{
		"/app.tgz": string(chartArchive(t)),
		"/index.yaml": "entries:\n  app:\n  - {version: 1.0.0, urls: [app.tgz]}\n" +
			"  - {urls: [app.tgz], version: 1.1.0+" + strings.Repeat("a", 200) + "}",
	})
	artifact, err := fetchWith(t, loopbackFetcher(), chartSource(server.URL, "app", "1.x"), nil)
	if err != nil || artifact.Version != "1.0.0" {
		t.Errorf("got %+v, %v", artifact, err)
	}
}
