package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"testing"
)

// linkedArchives returns a tar, a wrapped tar and a zip of files and symbolic links.
func linkedArchives(t *testing.T, plain, links files) [][]byte {
	t.Helper()
	wrapped := linkedTar(t, plain.In("top"), links.In("top"))
	return [][]byte{linkedTar(t, plain, links), wrapped, linkedZip(t, plain, links)}
}

func linkedTar(t *testing.T, plain, links files) []byte {
	t.Helper()
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for name, target := range links {
		must(t, writer.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
	}
	return append(buffer.Bytes(), plain.Tar()...)
}

func linkedZip(t *testing.T, plain, links files) []byte {
	t.Helper()
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for mode, entries := range map[fs.FileMode]files{0o644: plain, fs.ModeSymlink: links} {
		for name, text := range entries {
			header := &zip.FileHeader{Name: name}
			header.SetMode(mode)
			file, err := writer.CreateHeader(header)
			must(t, err)
			_, err = file.Write([]byte(text))
			must(t, err)
		}
	}
	must(t, writer.Close())
	return buffer.Bytes()
}

func TestLinksAreFollowedWithinTheSource(t *testing.T) {
	plain := files{
		"config/crd/a.yaml": "a", "config/b.yaml": "b", "libs/db/Chart.yaml": "name: db",
		"chart/Chart.yaml":  "dependencies: [{name: db, repository: 'file://../db'}]",
		"chart/.helmignore": "examples/",
	}
	links := files{
		"chart/crds": "../config/crd/", "config/crd/b.yaml": "../b.yaml", "chart/examples/self": "..", "db": "libs/db",
		"current": "chart", "links/through.yaml": "../chart/crds/../b.yaml", "links/.hidden": "nowhere",
		"absolute/a": "/config", "outside/a": "../../../config", "dangling/a": "b", "circle/a": "b", "circle/b": "a",
		"parent/a": "..", "ping/a": "../pong", "pong/a": "../ping",
	}
	const chart = ".helmignore Chart.yaml charts/db/Chart.yaml crds/a.yaml crds/b.yaml"
	for _, archive := range linkedArchives(t, plain, links) {
		for path, want := range map[string]string{
			"chart": chart, "current": chart, "links": "links/through.yaml", "current/crds/b.yaml": "config/b.yaml",
		} {
			artifact, err := fromArchive(archive, path)
			expectFiles(t, artifact, err, want)
		}
		const nowhere, back = "does not lead to a file or folder", "leads back to it"
		for path, want := range map[string]string{
			"absolute": nowhere, "outside": nowhere, "dangling": nowhere, "dangling/a/b": nowhere, "circle": nowhere,
			"parent": back, "ping": back,
		} {
			_, err := fromArchive(archive, path)
			expectInvalid(t, err, want)
		}
	}
}

func TestAHardLinkIsItsFile(t *testing.T) {
	artifact, err := fromArchive(archiveOf(t, tar.Header{Name: "./top/a/a.yaml", Size: 3},
		tar.Header{Name: "./top/b/b.yaml", Typeflag: tar.TypeLink, Linkname: "./top/a/a.yaml"}), "b")
	if expectFiles(t, artifact, err, "b/b.yaml"); len(artifact.Files[0].Data) != 3 {
		t.Errorf("got %q", artifact.Files[0].Data)
	}
}

func TestLinksCannotMultiplyPastTheLimits(t *testing.T) {
	plain := files{"good/a.yaml": "a", "level-30/a.yaml": "a", "large/a.yaml": string(make([]byte, 1<<20))}
	links := files{}
	for i := range 30 {
		next := fmt.Sprintf("../level-%d", i+1)
		links[fmt.Sprintf("level-%d/a", i)], links[fmt.Sprintf("level-%d/b", i)] = next, next
	}
	for i := range MaxUnpackedBytes>>20 + 1 {
		links[fmt.Sprint("wide/", i)] = "../large"
	}
	archive := linkedTar(t, plain, links)
	for _, path := range []string{"level-0", "wide"} {
		_, err := fromArchive(archive, path)
		expectInvalid(t, err, "with its links followed", "256 MiB or 50000 files")
	}
	artifact, err := fromArchive(archive, "good")
	expectFiles(t, artifact, err, "good/a.yaml")
}

func TestAKustomizationFollowsTheLinksThatItNames(t *testing.T) {
	plain := files{
		"prod/kustomization.yaml":      "resources: [base]",
		"deep/base/kustomization.yaml": "resources: [../a.yaml]", "deep/a.yaml": "a",
	}
	links := files{"prod/base": "../deep/base"}
	artifact, err := fromArchive(linkedTar(t, plain, links), "prod")
	must(t, err)
	text, _ := tree(artifact.Files).file("prod/base/kustomization.yaml")
	if string(text) != `resources: ["../../deep/base"]`+"\n" {
		t.Errorf("the linked kustomization is %q", text)
	}
	maps.Copy(links, files{"docs/examples": "../deep", "docs/broken": "nowhere"})
	if other, err := fromArchive(linkedTar(t, plain, links), "prod"); err != nil || other.Digest != artifact.Digest {
		t.Errorf("links that nothing names change the artifact: %+v, %v", other, err)
	}
}
