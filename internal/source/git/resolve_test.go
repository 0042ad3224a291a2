package git

import (
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
)

func TestResolveReadsOnlyRefs(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	first := repository.Commit("main", map[string]string{"a": "1"})
	second := repository.Commit("main", map[string]string{"a": "2"})
	third := repository.Commit("main", map[string]string{"a": "3"})
	repository.Branch("release/1", first)
	repository.Branch("stable", first)
	repository.Tag("stable", second)
	repository.Tag("v1.9.0", first)
	repository.AnnotatedTag("v1.10.0", second)
	repository.AnnotatedTag("nested", "v1.10.0")
	repository.Tag("v1.11.0-rc.1", third)
	repository.Tag("2.0.0", third)
	repository.Tag("20240131", first)

	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		for source, want := range map[v1alpha1.GitSource]Revision{
			{}:                               {third, "main@" + third[:12]},
			{Branch: "release/1"}:            {first, "release/1@" + first[:12]},
			{Branch: "stable"}:               {first, "stable@" + first[:12]},
			{Tag: "stable"}:                  {second, "stable"},
			{Tag: "v1.10.0"}:                 {second, "v1.10.0"},
			{Tag: "nested"}:                  {second, "nested"},
			{Semver: "1.x"}:                  {second, "v1.10.0"},
			{Semver: "~1.11.0-0"}:            {third, "v1.11.0-rc.1"},
			{Semver: "*"}:                    {third, "2.0.0"},
			{Commit: strings.ToUpper(first)}: {first, first},
		} {
			if got, err := Resolve(t.Context(), remote, source); err != nil || got != want {
				t.Errorf("%+v: got %v, %v, want %v", source, got, err, want)
			}
		}
		for source, want := range map[v1alpha1.GitSource]string{
			{Branch: "mai"}: `no branch "mai" (among its branches are "main", "release/1", "stable")`,
			{Tag: "v3"}:     `no tag "v3" (among its tags are "2.0.0", "v1.11.0-rc.1", "v1.10.0"`,
			{Semver: "3.x"}: `no tag is within "3.x" (among its tags are "2.0.0"`,
		} {
			_, err := Resolve(t.Context(), remote, source)
			wantFault(t, err, fault.Blocked, remote.URL, want)
		}
	})
	if server.Packs() != 0 {
		t.Errorf("%d packs were downloaded", server.Packs())
	}
}

func TestResolveWithoutADefaultBranch(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		wantFault(t, resolveError(t, remote), fault.Blocked, "no default branch (it has no branches)")
	})
	repository.Commit("trunk", map[string]string{"a": "1"})
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		wantFault(t, resolveError(t, remote), fault.Blocked, `no default branch (among its branches are "trunk")`)
	})
}

func TestResolveRefusesSHA256Repositories(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	repository.Git("", "config", "core.repositoryFormatVersion", "1")
	repository.Git("", "config", "extensions.objectFormat", "sha256")
	repository.Commit("main", map[string]string{"a": "1"})
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		wantFault(t, resolveError(t, remote), fault.Invalid, "SHA-256")
	})
}

func TestResolveRefusesBadInputWithoutARequest(t *testing.T) {
	for source, want := range map[v1alpha1.GitSource]string{
		{Semver: "1.x.y.z"}: "not a version range",
		{Commit: "abc123"}:  "full hash",
		{Branch: "a\nb"}:    "cannot be the name",
	} {
		_, err := Resolve(t.Context(), Remote{URL: "https://127.0.0.1/a"}, source)
		wantFault(t, err, fault.Invalid, want)
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string][3]string{
		"git@example.com:team/a.git":        {"git", "example.com", "team/a.git"},
		"me@example.com:/srv/a":             {"me", "example.com", "/srv/a"},
		"ssh://example.com:2222/team/a.git": {"git", "example.com:2222", "/team/a.git"},
		"ssh://me@[::1]/~you/a":             {"me", "[::1]", "~you/a"},
	} {
		got, err := parseAddress(text)
		if err != nil || got.Scheme != "ssh" || [3]string{got.User.Username(), got.Host, got.Path} != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"file:///hunter2", "/hunter2", "git://example.com/a", "ext::hunter2", "https:///a",
		"https://hunter2@example.com/a", "ssh://me:hunter2@example.com/a"} {
		err := resolveError(t, Remote{URL: text})
		wantFault(t, err, fault.Invalid, "the git URL")
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q quotes the URL", err)
		}
	}
}
