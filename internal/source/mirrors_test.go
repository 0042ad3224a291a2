package source

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func setMirrors(t *testing.T, f *Fetcher, format string, args ...any) {
	t.Helper()
	if f.options.MirrorsFile == "" {
		f.options.MirrorsFile = filepath.Join(t.TempDir(), "mirrors.yaml")
	}
	must(t, os.WriteFile(f.options.MirrorsFile, fmt.Appendf(nil, format, args...), 0o600))
}

const someMirrors = `mirrors:
- {from: "https://a.test/x/", to: "https://m.test/long"}
- {from: "https://a.test", to: "https://m.test/short/"}
- {from: "oci://r.test/charts", to: "oci://m.test:5000/r", plainHTTP: true}
- {from: "git@g.test:team", to: "https://m.test/git"}
- {from: "https://g.test", to: "git@m.test:"}
`

func TestMirrorsRewrite(t *testing.T) {
	f := loopbackFetcher()
	setMirrors(t, f, someMirrors)
	for from, want := range map[string]string{
		"https://a.test/x/a%20b?ref=1": "https://m.test/long/a%20b?ref=1",
		"https://A.test:443/x":         "https://m.test/long",
		"https://a.test/xy":            "https://m.test/short/xy",
		"oci://r.test/charts/app":      "oci://m.test:5000/r/app",
		"ssh://me@g.test/team/a.git":   "https://m.test/git/a.git",
		"git@g.test:team/a.git":        "https://m.test/git/a.git",
		"https://g.test/team/a.git":    "git@m.test:team/a.git",
		"https://a.test.other/x":       "",
		"http://a.test/x":              "",
		"https://a.test:8443/x":        "",
		"oci://r.test/charts2":         "",
		"https://m.test/long":          "",
	} {
		e, err := f.Session().endpoint(from, &secret{keys: bytesOf(basicLogin)})
		must(t, err)
		if mirrored := want != ""; e.text != cmp.Or(want, from) || (e.login.password == "") != mirrored {
			t.Errorf("%s: got %+v", from, e)
		}
	}
	for _, climb := range []string{"..", "%2e%2E", "%252e.", "a/..%2f..", `..\`, "..;", "..%00"} {
		_, err := f.Session().endpoint("https://a.test/x/"+climb+"/secret", nil)
		expectInvalid(t, err, `".."`)
	}
}

func TestBadMirrors(t *testing.T) {
	const pair = `from: "https://a.test", to: "https://m.test"`
	f := loopbackFetcher()
	for entry, want := range map[string]string{
		pair + ", " + token:            "line 1",
		pair + ", plainHTTP: " + token: "line 1",
		pair + ", plainHTTP: true":     "for registries",
		pair + ", password: " + token:  "no username",
		pair + ", ca: " + token:        "PEM",
		pair + "}, {" + pair:           "mirror 2",
		`from: a.test, to: m.test`:     "URLs",
		`from: "https://a.test", to: "https://me:` + token + `@m.test"`: "no password",
		`from: "oci://a.test", to: "https://m.test"`:                    "only a registry",
	} {
		setMirrors(t, f, "mirrors: [{%s}]", entry)
		if err := CheckMirrors(f.options.MirrorsFile); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", entry, err)
		}
		_, err := f.Session().endpoint("https://a.test/x", nil)
		expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "--source-mirrors", want)
	}
	must(t, CheckMirrors(""))
}

func TestAMirrorServesARepository(t *testing.T) {
	pages := map[string]string{"/charts/near.tgz": string(packaged("app", "1.0.0")),
		"/releases/far.tgz": string(packaged("app", "2.0.0"))}
	server, upstream, f := serveFiles(t, pages), serveFiles(t, nil), loopbackFetcher()
	pages["/charts/index.yaml"] = fmt.Sprintf(`entries: {app: [{version: 1.0.0, urls: [near.tgz]},
  {version: 2.0.0, urls: ["%s/elsewhere/far.tgz"]}, {version: 3.0.0, urls: ["%s/charts/near.tgz"]}]}`,
		upstream.URL, server.URL)
	setMirrors(t, f, `mirrors: [{from: "%[1]s/x", to: "%[2]s/charts", bearerToken: ours}, `+
		`{from: "%[1]s/elsewhere", to: "%[2]s/releases", bearerToken: ours}]`,
		upstream.URL, server.URL)
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		_, err := fetchWith(t, f, chartSource(upstream.URL+"/x?"+token, "app", version), basicLogin)
		must(t, err)
	}
	for _, r := range server.seen() {
		if r.URL.RawQuery != "" {
			t.Errorf("the mirror saw %s", r.URL)
		}
	}
	got := slices.Compact(authorizations(server))
	if !slices.Equal(got, []string{"Bearer ours"}) || len(upstream.seen()) > 0 {
		t.Errorf("the mirror saw %q, and the origin %d requests", got, len(upstream.seen()))
	}

	setMirrors(t, f, "mirrors: []")
	_, err := fetchWith(t, f, chartSource(upstream.URL+"/x", "app", "1.0.0"), nil)
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "404")
}

func TestAMirrorOfDockerHubServesAllItsNames(t *testing.T) {
	mirrors, err := parseMirrors([]byte(`mirrors: [{from: "oci://docker.io/team", to: "oci://mirror.test"}]`))
	must(t, err)
	for host, want := range map[string]bool{
		"docker.io": true, "registry-1.docker.io": true, "index.docker.io": true, "other.docker.io": false,
	} {
		address, err := parseLocation("oci://" + host + "/team/app")
		must(t, err)
		if m, _ := mirrorFor(mirrors, address); (m != nil) != want {
			t.Errorf("%s has a mirror: %t", host, !want)
		}
	}
}
