package source

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	testregistry "github.com/platformbundle/operator/test/registry"
)

var registryLogin = map[string]string{"username": testregistry.Username, "password": testregistry.Password}

func artifactSource(source v1alpha1.OCISource) v1alpha1.Source { return v1alpha1.Source{OCI: &source} }

func TestArtifactLayouts(t *testing.T) {
	r := testregistry.Start(t)
	deploy := files{"a.yaml": "", "sub/b.yml": "", "README.md": ""}
	type layers = []testregistry.Layer
	for tag, c := range map[string]struct {
		layers layers
		want   string
	}{
		"flux":   {layers{testregistry.Flux(deploy.TarGz())}, "a.yaml sub/b.yml"},
		"folder": {layers{testregistry.Folder("deploy", deploy.In("deploy").TarGz())}, "a.yaml sub/b.yml"},
		"file":   {layers{testregistry.File("install", "a: 1")}, "install"},
		"mixed": {
			layers{testregistry.File("z.yaml", "z"), testregistry.File("LICENSE", "free"),
				testregistry.Folder("d", deploy.In("d").TarGz())},
			"d/a.yaml d/sub/b.yml z.yaml",
		},
		"latest": {layers{testregistry.File("notes.yaml", "n"), testregistry.Chart(packaged("app", "1.0.0"))},
			"Chart.yaml"},
	} {
		digest := r.Push("app", tag, c.layers...)
		for _, source := range []v1alpha1.OCISource{{Tag: strings.TrimPrefix(tag, "latest")}, {Digest: digest}} {
			source.URL = r.URL("app")
			artifact, err := fetchWith(t, loopbackFetcher(), artifactSource(source), registryLogin)
			if expectFiles(t, artifact, err, c.want); artifact.Digest != digest {
				t.Errorf("%s: got the digest %s", tag, artifact.Digest)
			}
		}
	}
	r.Push("app", "outside", testregistry.File("../a.yaml", "a"))
	_, err := fetchWith(t, loopbackFetcher(), artifactSource(v1alpha1.OCISource{URL: r.URL("app"), Tag: "outside"}),
		registryLogin)
	expectInvalid(t, err, "leads out")
}

func TestChartsInARegistry(t *testing.T) {
	r, f := testregistry.Start(t), loopbackFetcher()
	for _, tag := range []string{"1.0.0", "1.2.0_build.1", "v1.1.0", "20260101", "2.0.0-rc.1"} {
		r.Push("charts/app", tag, testregistry.Chart(packaged("app", tag)))
	}
	for version, want := range map[string]string{
		"*": "1.2.0+build.1", "1.2.0+build.1": "1.2.0+build.1", "1.1.0": "v1.1.0", "<1.2": "v1.1.0",
	} {
		artifact, err := fetchWith(t, f, chartSource(r.URL("charts/"), "app", version),
			map[string]string{dockerConfigKey: r.DockerConfig()})
		if err != nil || artifact.Version != want {
			t.Errorf("%s: got %+v, %v", version, artifact, err)
		}
	}
	if got := r.Requests("GET /v2/charts/app/blobs/"); got != 2 {
		t.Errorf("two charts took %d downloads", got)
	}
	for _, c := range []struct {
		chart, version string
		keys           map[string]string
		want           string
	}{
		{"app", "3.0.0", registryLogin, "2.0.0-rc.1, 1.2.0+build.1, v1.1.0, 1.0.0"},
		{"other", "1.0.0", registryLogin, "404"},
		{"app", "1.1.0", nil, "give credentials"}, {"app", "1.x", basicLogin, "401"},
	} {
		_, err := fetchWith(t, f, chartSource(r.URL("charts"), c.chart, c.version), c.keys)
		expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, r.URL("charts/"+c.chart), c.want)
	}

	original := packaged("app", "1.0.0")
	for _, replacement := range [][]byte{make([]byte, len(original)), packaged("longer-name", "1.0.0")} {
		r.Tamper(original, replacement)
		_, err := fetchWith(t, f, chartSource(r.URL("charts"), "app", "1.0.0"), registryLogin)
		expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch, "does not match its digest")
	}
}

// TestAHostedRegistry plays what the local one does not do: TLS, a token service, pages of tags, no digest in answer
// to HEAD, and blobs in a store elsewhere.
func TestAHostedRegistry(t *testing.T) {
	const blob = "a: 1"
	text := fmt.Sprintf(`{"layers": [{"digest": %q, "size": %d}]}`, digestOf([]byte(blob)), len(blob))
	beside, _ := serveTLS(t, tls.NoClientCert, func(w http.ResponseWriter, r *http.Request) {
		switch header := r.Header.Get("Authorization"); {
		case r.URL.Path == "/token" && header == basicHeader:
			_, _ = w.Write([]byte(`{"token": "granted"}`))
		case r.URL.Path == "/store" && header == "":
			_, _ = w.Write([]byte(blob))
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	server, keys := serveTLS(t, tls.NoClientCert, func(w http.ResponseWriter, r *http.Request) {
		switch path := strings.TrimPrefix(r.URL.RequestURI(), "/v2/app/"); {
		case r.Header.Get("Authorization") != "Bearer granted":
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="test"`, beside.URL))
			w.WriteHeader(http.StatusUnauthorized)
		case path == "tags/list":
			w.Header().Set("Link", `</v2/app/tags/list?last=1>; rel="next"`)
			_, _ = w.Write([]byte(`{"tags": ["1.0.0"]}`))
		case path == "tags/list?last=1":
			_, _ = w.Write([]byte(`{"tags": ["1.1.0"]}`))
		case strings.HasPrefix(path, "manifests/"):
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			_, _ = w.Write([]byte(text))
		default:
			http.Redirect(w, r, beside.URL+"/store", http.StatusTemporaryRedirect)
		}
	})
	url := strings.Replace(server.URL, "https", "oci", 1) + "/app"
	for _, login := range []map[string]string{{"username": "me", "password": token}, {"bearerToken": "granted"}} {
		login["ca.crt"] = keys["ca.crt"]
		artifact, err := fetchWith(t, loopbackFetcher(), artifactSource(v1alpha1.OCISource{URL: url, Semver: "1.x"}),
			login)
		if err != nil || artifact.Version != "1.1.0" || string(artifact.Files[0].Data) != blob {
			t.Fatalf("got %+v, %v", artifact, err)
		}
		_, err = fetchWith(t, loopbackFetcher(), artifactSource(v1alpha1.OCISource{URL: url, Digest: digestOf(nil)}),
			login)
		expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch)
	}
}

func TestPlainHTTPNeedsPermission(t *testing.T) {
	r, f := testregistry.Start(t), loopbackFetcher()
	r.Push("app", "latest", testregistry.File("a.yaml", "a"))
	f.options.AllowLoopback = false // The guard still lets it connect, so the registry stands for one on another host.
	source := artifactSource(v1alpha1.OCISource{URL: r.URL("app")})
	_, err := fetchWith(t, f, source, registryLogin)
	expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "does not speak https")

	setMirrors(t, f, `mirrors: [{from: %[1]q, to: %[1]q, plainHTTP: true, username: %s, password: %s}]`, r.URL(""),
		testregistry.Username, testregistry.Password)
	artifact, err := fetchWith(t, f, source, nil)
	expectFiles(t, artifact, err, "a.yaml")
}

func TestAnIndexMayLeadToARegistry(t *testing.T) {
	r, f := testregistry.Start(t), loopbackFetcher()
	archive := packaged("app", "1.0.0")
	pushed := r.Push("charts/app", "1.0.0", testregistry.Chart(archive))
	// Only the mirror has the registry's login.
	setMirrors(t, f, `mirrors: [{from: %[1]q, to: %[1]q, username: %s, password: %s}]`, r.URL(""),
		testregistry.Username, testregistry.Password)
	listed := r.URL("charts/app")
	fetch := func(suffix, digest string, verify *v1alpha1.Verification) (*Artifact, error) {
		index := fmt.Sprintf("entries: {app: [{version: 1.0.0, urls: [%q], digest: %q}]}", listed+suffix,
			strings.TrimPrefix(digest, "sha256:"))
		source := chartSource(serveFiles(t, map[string]string{"/index.yaml": index}).URL, "app", "1.x")
		source.Verify = verify
		return fetchWith(t, f, source, nil)
	}
	for suffix, digest := range map[string]string{":1.0.0": digestOf(archive), "": pushed, ":other@" + pushed: ""} {
		artifact, err := fetch(suffix, digest, nil)
		if err != nil || namesOf(artifact) != "Chart.yaml" || artifact.Version != "1.0.0" {
			t.Errorf("%q: got %+v, %v", suffix, artifact, err)
		}
	}
	_, err := fetch(":1.0.0", digestOf(nil), nil)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch)
	_, err = fetch(":1.0.0", "", &v1alpha1.Verification{Provider: v1alpha1.VerificationHelm})
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonVerificationFailed)
}
