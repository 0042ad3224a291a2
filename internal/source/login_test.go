package source

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

var basicLogin = map[string]string{"username": "me", "password": token + "\n"}

// basicHeader is me:hunter2.
const basicHeader = "Basic bWU6aHVudGVyMg=="

func authorizations(s *site) (headers []string) {
	for _, r := range s.seen() {
		headers = append(headers, r.Header.Get("Authorization"))
	}
	return headers
}

func TestReadLogin(t *testing.T) {
	address, err := url.Parse("oci://docker.io/team/app")
	must(t, err)
	docker := func(auths string) map[string]string {
		return map[string]string{dockerConfigKey: `{"auths": {` + auths + `}}`}
	}
	const me, other = `{"auth": "bWU6aHVudGVyMg=="}`, `{"username": "other", "password": "other"}`
	for name, c := range map[string]struct {
		keys map[string]string
		want string
	}{
		"basic":          {basicLogin, basicHeader},
		"user and token": {map[string]string{"username": "me", "token": token}, basicHeader},
		"token":          {map[string]string{"token": token}, "Bearer " + token},
		"bearer":         {map[string]string{"bearerToken": token + "\r\n"}, "Bearer " + token},
		"Docker Hub":     {docker(`"https://index.docker.io/v1/": ` + me), basicHeader},
		"longest path": {docker(`"docker.io": ` + other + `, "docker.io/team": ` + me +
			`, "docker.io/team/ap": ` + other), basicHeader},
		"pattern": {docker(`"*.io": ` + me), basicHeader},
		"name before pattern": {docker(`"*.io": ` + other + `, "docker.io": ` + me + `, "https://d*.io": ` + other),
			basicHeader},
		"pattern of others": {docker(`"*": ` + me + `, "*.docker.io": ` + me + `, "docker.io:*": ` + me), ""},
		"credential helper": {docker(`"docker.io/team": {}, "docker.io": ` + me), basicHeader},
		"saved on Windows": {map[string]string{dockerConfigKey: "\uFEFF" + `{"auths": {"docker.io": ` + me + "}}\r\n"},
			basicHeader},
		"old form":     {map[string]string{oldDockerConfigKey: `{"docker.io": ` + me + "}"}, basicHeader},
		"another host": {docker(`"docker.io.test": ` + me + `, "docker.io:5000": ` + me), ""},
	} {
		got, err := readLogin(bytesOf(c.keys), address)
		value := c.keys[dockerConfigKey] + c.keys[oldDockerConfigKey] + c.keys["password"] + c.keys["token"] +
			c.keys["bearerToken"]
		if err != nil || got.authorization() != c.want || !slices.Contains(Secrets(bytesOf(c.keys)), value) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for key, want := range map[string]string{
		"pasword":       "none of the keys",
		"password":      "no username",
		"ca.crt":        "PEM",
		"tls.key":       "pair",
		dockerConfigKey: "malformed",
	} {
		_, err := fetchWith(t, loopbackFetcher(), urlSource("https://unused.test"), map[string]string{key: token})
		expectInvalid(t, err, "Secret team/login", want)
	}
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	elsewhere := serveFiles(t, map[string]string{"/": "a: 1"})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, map[string]string{"/first": "/second", "/second": elsewhere.URL}[r.URL.Path],
			http.StatusFound)
	})
	_, err := fetchWith(t, loopbackFetcher(), urlSource(origin.URL+"/first"), basicLogin)
	must(t, err)
	got := slices.Concat(authorizations(origin), authorizations(elsewhere))
	if !slices.Equal(got, []string{basicHeader, basicHeader, ""}) {
		t.Errorf("got %q", got)
	}
}

func TestTheCacheGivesNothingToOtherCredentials(t *testing.T) {
	server, f := chartRepository(t, "app", "1.0.0"), loopbackFetcher()
	server.RequireLogin("me", token)
	pinned := urlSource(server.URL + "/app-1.0.0.tgz")
	pinned.HTTP.SHA256 = digestOf(packaged("app", "1.0.0"))
	for _, source := range []v1alpha1.Source{chartSource(server.URL, "app", "1.0.0"), pinned} {
		_, err := fetchWith(t, f, source, basicLogin)
		must(t, err)
		for _, keys := range []map[string]string{nil, {"username": "me", "password": "wrong"}} {
			_, err = fetchWith(t, f, source, keys)
			expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "401", "secretRef")
		}
	}
}

// serveTLS returns a server, and the keys of a Secret that has its certificate as CA and as client certificate.
func serveTLS(t *testing.T, auth tls.ClientAuthType, handler http.HandlerFunc) (*httptest.Server, map[string]string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: auth}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return server, map[string]string{
		"ca.crt":  certificate,
		"tls.crt": certificate,
		"tls.key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
}

func TestCertificates(t *testing.T) {
	elsewhere, _ := serveTLS(t, tls.RequestClientCert, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, len(r.TLS.PeerCertificates))
	})
	origin, keys := serveTLS(t, tls.RequireAnyClientCert,
		http.RedirectHandler(elsewhere.URL, http.StatusFound).ServeHTTP)
	f := loopbackFetcher()
	artifact, err := fetchWith(t, f, urlSource(origin.URL), keys)
	if err != nil || string(artifact.Files[0].Data) != "0" {
		t.Fatalf("got %+v, %v; want a redirect's target to see no certificate", artifact, err)
	}
	// Neither may use the connection that is now open.
	for _, fewer := range []map[string]string{nil, {"ca.crt": keys["ca.crt"]}} {
		_, err := fetchWith(t, f, urlSource(origin.URL), fewer)
		expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable)
	}
}

func TestWhereAnIndexMayLead(t *testing.T) {
	request := Request{Source: chartSource("http://charts.test/x", "app", "1.0.0"),
		Bundle: []v1alpha1.Source{urlSource("https://named.test/a.yaml")}}
	repo, err := loopbackFetcher().Session().repository(request, &secret{keys: bytesOf(basicLogin)})
	must(t, err)
	for reference, want := range map[string]string{
		"app.tgz":                       "with the login",
		"https://charts.test/app.tgz":   "with the login",
		"http://charts.test:81/app.tgz": "anonymous",
		"http://named.test/app.tgz":     "anonymous",
		"https://other.test/app.tgz":    "public only",
		"http://other.test/app.tgz":     "refused",
		"oci://charts.test/app:1":       "with the login",
		"oci://charts.test:5000/app":    "anonymous",
		"oci://other.test/app:1":        "public only",
	} {
		got := "anonymous"
		switch e, _, err := repo.archive(chartVersion{URLs: []string{reference}, Digest: "00"}); {
		case err != nil:
			got = "refused"
		case e.login.authorization() != "":
			got = "with the login"
		case e.publicOnly:
			got = "public only"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", reference, got, want)
		}
	}
	for reference, remedy := range map[string]string{
		"https://other.test/app.tgz":        "http source",
		"oci://other.test/charts/app:1.0.0": "set repo to oci://other.test/charts",
	} {
		_, _, err = repo.archive(chartVersion{URLs: []string{reference}})
		expectInvalid(t, err, "other.test", "does not name", remedy)
	}

	public := loopbackFetcher().guardFor(login{}, true)
	for address, want := range map[string]bool{
		"192.0.2.1":         true,
		"2001:db8::1":       true,
		"10.1.2.3":          false,
		"100.64.0.1":        false,
		"fd00::1":           false,
		"::ffff:172.16.0.1": false,
		"64:ff9b::a00:1":    false,
		"127.0.0.1":         false,
	} {
		if got := public.check(netip.MustParseAddr(address)) == nil; got != want {
			t.Errorf("%s is allowed: %t", address, got)
		}
	}
}
