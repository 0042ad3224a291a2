package source

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
	testregistry "github.com/platformbundle/operator/test/registry"
)

func TestAGitURLMayNameItsUser(t *testing.T) {
	server := gitserver.Start(t)
	repo := server.Create("platform")
	repo.Commit(gitserver.DefaultBranch, files{"a.yaml": "a"})
	fetchAs := func(user string, keys map[string]string) (*Artifact, error) {
		keys["ca.crt"] = string(server.CA)
		url := strings.Replace(repo.HTTPS, "://", "://"+user+"@", 1)
		return fetchWith(t, loopbackFetcher(), v1alpha1.Source{Git: &v1alpha1.GitSource{URL: url}}, keys)
	}
	for _, keys := range []map[string]string{{"password": server.Password}, {"token": server.Password}} {
		artifact, err := fetchAs(server.Username, keys)
		expectFiles(t, artifact, err, "a.yaml")
	}
	artifact, err := fetchAs("team", map[string]string{"username": server.Username, "password": server.Password})
	expectFiles(t, artifact, err, "a.yaml")
	_, err = fetchAs(token, map[string]string{})
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "401", "secretRef")
	_, err = fetchAs("me:"+token, map[string]string{})
	expectInvalid(t, err, "holds credentials")

	server.SetAnonymous(true)
	artifact, err = fetchAs("anyone", map[string]string{})
	expectFiles(t, artifact, err, "a.yaml")
}

func TestAChartBehindAnImageIndex(t *testing.T) {
	r := testregistry.Start(t)
	chart := r.Push("app", "chart", testregistry.Chart(packaged("app", "1.0.0")))
	other := r.Push("app", "other", testregistry.Chart(packaged("other", "1.0.0")))
	image := r.Push("app", "image", testregistry.File("a.yaml", "a"))
	r.PushIndex("app", "1.1.0", r.PushIndex("app", "1.0.0", image, chart))
	r.PushIndex("app", "1.2.0", chart, other)
	r.PushIndex("app", "latest", image)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		artifact, err := fetchWith(t, loopbackFetcher(), chartSource(r.URL(""), "app", version), registryLogin)
		expectFiles(t, artifact, err, "Chart.yaml")
	}
	_, err := fetchWith(t, loopbackFetcher(), chartSource(r.URL(""), "app", "1.2.0"), registryLogin)
	expectInvalid(t, err, "by its digest", chart, other)
	for digest, want := range map[string]string{other: "Chart.yaml", "": "a.yaml"} {
		source := artifactSource(v1alpha1.OCISource{URL: r.URL("app"), Digest: digest})
		artifact, err := fetchWith(t, loopbackFetcher(), source, registryLogin)
		expectFiles(t, artifact, err, want)
	}
}

func TestCredentialsPassToAnotherHostOnlyIfAsked(t *testing.T) {
	archive := chartArchive(t)
	store := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != basicHeader {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(archive)
	})
	index := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "entries: {app: [{version: 1.0.0, urls: [%q]}]}", store.URL+"/app.tgz")
	}
	source := chartSource(serve(t, index).URL, "app", "1.0.0")
	_, err := fetchWith(t, loopbackFetcher(), source, basicLogin)
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "401", "set passCredentials")

	source.Helm.PassCredentials = true
	artifact, err := fetchWith(t, loopbackFetcher(), source, basicLogin)
	expectFiles(t, artifact, err, "Chart.yaml templates/a.yaml")

	secure, keys := serveTLS(t, tls.NoClientCert, index)
	source.Helm.Repo = secure.URL
	login := map[string]string{"username": "me", "password": token, "ca.crt": keys["ca.crt"]}
	_, err = fetchWith(t, loopbackFetcher(), source, login)
	expectInvalid(t, err, "in the clear")
}
