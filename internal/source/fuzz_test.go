package source

import (
	"net/url"
	"path"
	"slices"
	"testing"
)

func FuzzArchive(f *testing.F) {
	local := files{"a/Chart.yaml": chartText("a", "1.0.0", "{name: b, repository: 'file://../b'}"),
		"b/Chart.yaml": "name: b"}
	for _, archive := range [][]byte{project.Tar(), project.TarGz(), project.Zip(), local.Tar()} {
		for _, path := range []string{"", "a", "chart", "base"} {
			f.Add(archive, path)
		}
	}
	f.Fuzz(func(t *testing.T, archive []byte, path string) {
		artifact, err := fromArchive(archive, path)
		if err != nil {
			expectInvalid(t, err)
			return
		}
		for i, file := range artifact.Files {
			if leadsOut(file.Name) || i > 0 && artifact.Files[i-1].Name >= file.Name {
				t.Fatalf("got the files %q", namesOf(artifact))
			}
		}
	})
}

func FuzzIndex(f *testing.F) {
	f.Add([]byte("apiVersion: v1\nentries:\n  app:\n  - version: 1.0.0\n    urls: [../a.tgz]\n  z: []\n"), "1.x")
	f.Add([]byte(`{"entries": {"app": [{"version": "v1.0.0+a", "urls": ["//b.test/a"]}]}}`), "1.0.0")
	f.Fuzz(func(t *testing.T, text []byte, version string) {
		request := Request{Source: chartSource("https://a.test", "app", version)}
		repo, err := loopbackFetcher().Session().repository(request, &secret{keys: bytesOf(basicLogin)})
		must(t, err)
		entry, err := repo.find(newIndex(text))
		if err != nil {
			return
		}
		e, _, err := repo.archive(entry)
		if err == nil && hostOf(e.url) != "a.test" && (!e.publicOnly || e.login != login{}) {
			t.Fatalf("the index leads to %+v", e)
		}
	})
}

func FuzzMirrors(f *testing.F) {
	for _, raw := range []string{
		"https://a.test/x/a", "https://a.test/x/%2e%2e/b", "git@g.test:team/a", "https://g.test//a",
	} {
		f.Add([]byte(someMirrors), raw)
	}
	f.Fuzz(func(t *testing.T, text []byte, raw string) {
		mirrors, err := parseMirrors(text)
		if err != nil {
			return
		}
		e, err := (&Session{mirrors: func() ([]*mirror, error) { return mirrors, nil }}).endpoint(raw, nil)
		if err != nil || e.mirror == nil {
			return
		}
		_, within := cutFolder(path.Clean("/"+e.url.Path), path.Clean("/"+e.mirror.to.Path))
		if !within || originOf(e.url) != originOf(e.mirror.to) {
			t.Fatalf("%s leads to %s, outside %s", raw, e.url, e.mirror.to)
		}
	})
}

func FuzzDockerConfig(f *testing.F) {
	f.Add([]byte(`{"auths": {"https://a.test/v1/": {"auth": "bWU6aHVudGVyMg=="}, "a.test/x": {"identitytoken": "t"}}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		keys := map[string][]byte{dockerConfigKey: text}
		l, _ := readLogin(keys, &url.URL{Scheme: "oci", Host: "a.test", Path: "/x/app"})
		for _, value := range []string{l.password, l.bearerToken, l.refreshToken} {
			if value != "" && !slices.Contains(Secrets(keys), value) {
				t.Fatalf("%q would be sent, and not concealed", value)
			}
		}
	})
}
