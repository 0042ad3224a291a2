package git

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() (ssh.Signer, []byte) {
	seed := make([]byte, ed25519.SeedSize)
	must(rand.Read(seed))
	key := ed25519.NewKeyFromSeed(seed)
	return must(ssh.NewSignerFromKey(key)), pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, "")))
}

func TestHTTPS(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	commit := repository.Commit("main", map[string]string{"a": "1"})

	wantFault(t, resolveError(t, Remote{URL: repository.HTTPS, Client: clientOf(server, "wrong")}),
		fault.Blocked, "401", "credentials are missing or wrong")
	wantFault(t, resolveError(t, Remote{URL: repository.HTTPS, Client: &http.Client{}}),
		fault.Transient, "certificate is not trusted")
	err := resolveError(t, remoteOf(server, repository.HTTPS+"x?token=hunter2"))
	wantFault(t, err, fault.Blocked, repository.HTTPS+"x: the server answered 404")

	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved/info/refs":
			http.Redirect(w, r, repository.HTTPS+"/info/refs?"+r.URL.RawQuery, http.StatusMovedPermanently)
		case "/login/info/refs":
			_, _ = io.WriteString(w, "<html>Sign in</html>")
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer front.Close()
	wantFiles(t, mustCheckout(t, remoteOf(server, front.URL+"/moved/"), commit, roomy), map[string]string{"a": "1"})
	wantFault(t, resolveError(t, remoteOf(server, front.URL+"/login")), fault.Blocked, "not as a git server")
	wantFault(t, resolveError(t, remoteOf(server, front.URL+"/busy")), fault.Transient, "503")

	server.SetAnonymous(true)
	if err := resolveError(t, Remote{URL: repository.HTTPS, Client: clientOf(server, "")}); err != nil {
		t.Error(err)
	}
}

func TestSSH(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	repository.Commit("main", map[string]string{"a": "1"})
	lines := strings.Split(strings.TrimSpace(string(server.KnownHosts)), "\n")
	host, hostKey, _ := strings.Cut(lines[0], " ")
	stranger, strangerKey := newKey()
	raw := must(ssh.ParseRawPrivateKey(server.PrivateKey))
	locked := pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(raw, "", []byte("open"))))
	hosts := func(text string) func(*Remote) { return func(r *Remote) { r.KnownHosts = []byte(text) } }
	key := func(key []byte, passphrase string) func(*Remote) {
		return func(r *Remote) { r.PrivateKey, r.Passphrase = key, []byte(passphrase) }
	}

	for name, test := range map[string]struct {
		change func(*Remote)
		want   string
	}{
		"only Ed25519 known": {hosts(lines[0]), ""},
		"only ECDSA known":   {hosts(lines[1]), ""},
		"only RSA known":     {hosts(lines[2]), ""},
		"hashed":             {hosts(knownhosts.HashHostname(host) + " " + hostKey), ""},
		"untidy":             {hosts("# keys\r\nrubbish\r\n\r\nother," + lines[0] + " a long comment here\r\n"), ""},
		"wildcard":           {hosts("[127.0.0.?]:* " + hostKey), ""},
		"negated":            {hosts("*,!" + lines[0]), "no entry for " + host},
		"no known hosts":     {hosts(""), "unknown host key"},
		"known on port 22":   {hosts("127.0.0.1 " + hostKey), "no entry for " + host},
		"changed host key": {hosts(knownhosts.Line([]string{host}, stranger.PublicKey())),
			"the server presents SHA256:"},
		"revoked":             {hosts(lines[0] + "\n@revoked * " + hostKey), "is revoked"},
		"no key of that type": {hosts("@cert-authority " + lines[0]), "no host key of a type"},
		"passphrase":          {key(locked, "open"), ""},
		"needless passphrase": {key(server.PrivateKey, "open"), ""},
		"wrong passphrase":    {key(locked, "shut"), "does not unlock"},
		"no passphrase":       {key(locked, ""), "is encrypted"},
		"no key":              {key(nil, ""), "needs a private key"},
		"not a key":           {key([]byte(hostKey), ""), "cannot be read"},
		"wrong key": {key(strangerKey, ""),
			"does not accept the SSH key " + ssh.FingerprintSHA256(stranger.PublicKey())},
		"no such repository": {func(r *Remote) { r.URL += "x" }, "does not appear to be a git repository"},
		"quote in the path":  {func(r *Remote) { r.URL += "'x" }, `'/addons.git'\\''x'`},
	} {
		t.Run(name, func(t *testing.T) {
			remote := remoteOf(server, repository.SSH)
			test.change(&remote)
			if err := resolveError(t, remote); test.want != "" {
				wantFault(t, err, fault.Blocked, test.want)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	wantFault(t, resolveError(t, remoteOf(server, "git@127.0.0.1:--help")), fault.Invalid, "starts with a dash")
}

func TestHostCertificates(t *testing.T) {
	authority, _ := newKey()
	stranger, _ := newKey()
	host, _ := newKey()
	trust := "@cert-authority *.example.com " + string(ssh.MarshalAuthorizedKey(authority.PublicKey()))
	revoke := "@revoked * " + string(ssh.MarshalAuthorizedKey(host.PublicKey()))
	check := func(text string, signer ssh.Signer, principal string) error {
		certificate := &ssh.Certificate{Key: host.PublicKey(), CertType: ssh.HostCert,
			ValidPrincipals: []string{principal}, ValidBefore: ssh.CertTimeInfinity}
		if err := certificate.SignCert(rand.Reader, signer); err != nil {
			t.Fatal(err)
		}
		return must(findKnownHost([]byte(text), "git.example.com", "22")).check("git.example.com:22", nil, certificate)
	}
	if err := check(trust, authority, "git.example.com"); err != nil {
		t.Error(err)
	}
	wantFault(t, check(trust, stranger, "git.example.com"), fault.Blocked, "unknown host key")
	wantFault(t, check(trust, authority, "www.example.com"), fault.Blocked, "unknown host key")
	wantFault(t, check(trust+revoke, authority, "git.example.com"), fault.Blocked, "revoked")
}

// mocked returns a remote of each transport whose connections come from dial, and never from the network.
func mocked(dial func(context.Context, string, string) (net.Conn, error)) []Remote {
	signer, key := newKey()
	return []Remote{
		{URL: "http://git.invalid/a", Client: &http.Client{Transport: &http.Transport{DialContext: dial}}},
		{URL: "git@git.invalid:a", Dial: dial, PrivateKey: key,
			KnownHosts: []byte(knownhosts.Line([]string{"git.invalid"}, signer.PublicKey()))},
	}
}

func TestAGuardsFaultKeepsItsClass(t *testing.T) {
	for _, remote := range mocked(func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: invalidf("refused by the guard")}
	}) {
		wantFault(t, resolveError(t, remote), fault.Invalid, remote.URL+": refused by the guard")
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, remote := range mocked(func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, theirs) }()
			return ours, nil
		}) {
			wantFault(t, resolveError(t, remote), fault.Transient, "timed out")

			ctx, cancel := context.WithTimeout(t.Context(), maxSilence/2)
			_, err := Resolve(ctx, remote, v1alpha1.GitSource{})
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the caller's deadline", err)
			}
		}
	})
}
