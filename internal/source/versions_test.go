package source

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/seeded"
)

func TestPickVersion(t *testing.T) {
	versions := []string{"1.9.0", "v1.10.0", "1.11.0-rc.1", "2.0.0+a", "2.0.0+b", "nightly", "3.1"}
	seeded.Check(t, func(t *rapid.T) {
		shuffled := rapid.Permutation(slices.Clone(versions)).Draw(t, "versions")
		for wanted, want := range map[string]string{
			"1.x":                "v1.10.0",
			"1":                  "v1.10.0",
			"~1.9":               "1.9.0",
			">=1.0.0-0 <2.0.0-0": "1.11.0-rc.1",
			"1.10.0":             "v1.10.0",
			"v1.9.0":             "1.9.0",
			"2.0.0":              "2.0.0+b",
			"2.0.0+a":            "2.0.0+a",
			"2.0.0+c":            "",
			"3.1":                "3.1",
			"*":                  "3.1",
			"4.x":                "",
			"1.11.0":             "",
		} {
			if i, found := pickVersion(shuffled, wanted); found != (want != "") || found && shuffled[i] != want {
				t.Fatalf("%s: got %s, %t", wanted, shuffled[i], found)
			}
		}
	})
}

func TestARangeIsLookedUpConditionally(t *testing.T) {
	server, f := chartRepository(t, "app", "1.0.0", "2.0.0"), loopbackFetcher()
	expect := func(version, want string, downloads, unchanged int) {
		t.Helper()
		artifact, err := fetchWith(t, f, chartSource(server.URL, "app", version), nil)
		must(t, err)
		got := []int{server.Answers(http.StatusOK, "index.yaml"), server.Answers(http.StatusNotModified, "index.yaml"),
			server.Answers(http.StatusOK, "app-"+want+".tgz")}
		if artifact.Version != want || !slices.Equal(got, []int{downloads, unchanged, 1}) {
			t.Errorf("%s: got %s after the answers %v", version, artifact.Version, got)
		}
	}
	expect("1.x", "1.0.0", 1, 0)
	expect("1.x", "1.0.0", 1, 1)
	must(t, server.AddArchive(packaged("app", "1.1.0")))
	expect("1.x", "1.1.0", 2, 1)
	expect("2.0.0", "2.0.0", 2, 1)
	must(t, server.AddArchive(packaged("app", "3.0.0")))
	expect("3.0.0", "3.0.0", 3, 1)

	_, err := fetchWith(t, f, chartSource(server.URL, "app", "1.x.<"), nil)
	expectInvalid(t, err, "neither a version nor a range")
	_, err = fetchWith(t, f, chartSource(server.URL, "app", "9.x"), nil)
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "3.0.0, 2.0.0, 1.1.0, 1.0.0")
}

func TestAVersionPublishedAgainIsNoMismatch(t *testing.T) {
	server, f := chartRepository(t, "app", "1.0.0", "2.0.0"), loopbackFetcher()
	_, err := fetchWith(t, f, chartSource(server.URL, "app", "1.0.0"), nil)
	must(t, err)
	must(t, server.AddArchive(files{"app/Chart.yaml": chartText("app", "2.0.0"), "app/new": ""}.TarGz()))
	artifact, err := fetchWith(t, f, chartSource(server.URL, "app", "2.0.0"), nil)
	expectFiles(t, artifact, err, "Chart.yaml new")
}

func TestATimeValidatesOnlyOnceItsSecondIsOver(t *testing.T) {
	now := time.Now().UTC()
	for age, want := range map[time.Duration]bool{0: false, time.Second: false, time.Minute: true} {
		header := http.Header{"Date": {now.Format(http.TimeFormat)},
			"Last-Modified": {now.Add(-age).Format(http.TimeFormat)}}
		if got := validatorOf(header).modified != ""; got != want {
			t.Errorf("%v: got %t", age, got)
		}
	}
}
