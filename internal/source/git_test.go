package source

import (
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
)

func TestGit(t *testing.T) {
	server, f := gitserver.Start(t), loopbackFetcher()
	repo := server.Create("platform")
	repo.Commit(gitserver.DefaultBranch, files{"good/a.yaml": "a", "partial/a.yaml": "a"})
	repo.Submodule(gitserver.DefaultBranch, "good/.tools")
	repo.Submodule(gitserver.DefaultBranch, "partial/more")
	at := func(url, path string) v1alpha1.Source {
		return v1alpha1.Source{Git: &v1alpha1.GitSource{URL: url}, Path: path}
	}
	login := map[string]string{"username": server.Username, "password": server.Password, "ca.crt": string(server.CA)}

	artifact, err := fetchWith(t, f, at(repo.HTTPS, "good"), login)
	expectFiles(t, artifact, err, "good/a.yaml")
	for _, path := range []string{"", "partial", "partial/more/deep"} {
		_, err = fetchWith(t, f, at(repo.HTTPS, path), login)
		expectInvalid(t, err, "partial/more", "submodule")
	}
	if server.Packs() != 1 {
		t.Errorf("one commit took %d packs", server.Packs())
	}
	_, err = fetchWith(t, f, at(repo.HTTPS, "good"), map[string]string{"ca.crt": string(server.CA)})
	expectFault(t, err, fault.Blocked, v1alpha1.ReasonSourceUnavailable, "401")

	keys := map[string]string{"ssh-privatekey": string(server.PrivateKey), "known_hosts": string(server.KnownHosts)}
	_, err = fetchWith(t, NewFetcher(Options{}), at(repo.SSH, "good"), keys)
	expectInvalid(t, err, "loopback")

	setMirrors(t, f, `mirrors: [{from: %q, to: %q, identity: %q, knownHosts: %q}]`, repo.HTTPS, repo.SSH,
		server.PrivateKey, server.KnownHosts)
	artifact, err = fetchWith(t, f, at(repo.HTTPS, "good"), nil)
	expectFiles(t, artifact, err, "good/a.yaml")
}
