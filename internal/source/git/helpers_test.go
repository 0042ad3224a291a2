package git

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
)

var roomy = Limits{DownloadBytes: 8 << 20, UnpackedBytes: 16 << 20, Files: 1000}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func clientOf(server *gitserver.Server, password string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(server.CA)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	return &http.Client{Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		request = request.Clone(request.Context())
		request.SetBasicAuth(server.Username, password)
		return transport.RoundTrip(request)
	})}
}

func remoteOf(server *gitserver.Server, url string) Remote {
	return Remote{URL: url, Client: clientOf(server, server.Password), Dial: new(net.Dialer).DialContext,
		PrivateKey: server.PrivateKey, KnownHosts: server.KnownHosts}
}

// eachWay runs a test over both transports in both protocols.
func eachWay(t *testing.T, server *gitserver.Server, repository *gitserver.Repository, test func(*testing.T, Remote)) {
	for _, protocol := range []string{"0", "2"} {
		server.SetVersion0(protocol == "0")
		for _, url := range []string{repository.HTTPS, repository.SSH} {
			scheme, _, _ := strings.Cut(url, ":")
			t.Run(scheme+" protocol "+protocol, func(t *testing.T) { test(t, remoteOf(server, url)) })
		}
	}
}

func mustCheckout(t *testing.T, remote Remote, commit string, limits Limits) *Tree {
	t.Helper()
	tree, err := Checkout(t.Context(), remote, Revision{Commit: commit}, limits)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func resolveError(t *testing.T, remote Remote) error {
	_, err := Resolve(t.Context(), remote, v1alpha1.GitSource{})
	return err
}

func wantFiles(t *testing.T, tree *Tree, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for i, file := range tree.Files {
		got[file.Name] = string(file.Data)
		if i > 0 && tree.Files[i-1].Name >= file.Name {
			t.Errorf("%s follows %s", file.Name, tree.Files[i-1].Name)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got files %.40q, want %.40q", got, want)
	}
}

func wantFault(t *testing.T, err error, class fault.Class, phrases ...string) {
	t.Helper()
	got, ok := errors.AsType[*fault.Fault](err)
	if !ok || got.Class != class {
		t.Fatalf("got %#v, want a fault of class %d", err, class)
	}
	for _, phrase := range phrases {
		if !strings.Contains(got.Message, phrase) {
			t.Errorf("%q lacks %q", got.Message, phrase)
		}
	}
}
