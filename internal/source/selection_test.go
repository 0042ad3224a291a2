package source

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strconv"
	"testing"

	"github.com/platformbundle/operator/test/chartrepo"
)

type files = chartrepo.Files

var project = files{
	"README.md":                   "",
	"Chart.yaml":                  "name: root",
	"plain/a.yaml":                "",
	"plain/B.YML":                 "",
	"plain/deep/c.Json":           "",
	"plain/notes.txt":             "",
	"plain/a.yaml~":               "",
	"plain/a.yaml.orig":           "",
	"plain/.hidden.yaml":          "",
	"plain/.github/ci.yaml":       "",
	"plain/#a.yaml":               "",
	"plain/a_BACKUP_12.yaml":      "",
	"plain-too/d.yaml":            "",
	"base/kustomization.yaml":     "",
	"overlays/prod/Kustomization": "apiVersion: 'kustomize.config.k8s.io/v1beta1'",
	"flux/a.yaml":                 "",
	"flux/kustomization.yaml":     "---\napiVersion: kustomize.toolkit.fluxcd.io/v1",
	"chart/Chart.yaml":            "name: app",
	"chart/.helmignore":           "ci/\n*.bak",
	"chart/ci/values.yaml":        "",
	"chart/templates/a.yaml":      "",
	"chart/templates/a.yaml.bak":  "",
	"chart/templates/.a.yaml.swp": "",
	"dist/app.tgz":                string(files{"app/Chart.yaml": "", "app/values.yaml": ""}.TarGz()),
	"lfs/Chart.yaml":              "",
	"lfs/charts/db-1.0.0.tgz":     "version https://git-lfs.github.com/spec/v1\n",
}

func TestPathsSelect(t *testing.T) {
	for _, archive := range [][]byte{project.TarGz(), project.In("app-1.0").Tar(), project.In("app-main").Zip()} {
		for path, want := range map[string]string{
			"plain":            "plain/B.YML plain/a.yaml plain/deep/c.Json",
			"./plain/deep/":    "plain/deep/c.Json",
			"/plain/notes.txt": "plain/notes.txt",
			"flux":             "flux/a.yaml flux/kustomization.yaml",
			"plain/.github":    "plain/.github/ci.yaml",
			"chart":            ".helmignore Chart.yaml templates/a.yaml",
			"chart/Chart.yaml": ".helmignore Chart.yaml templates/a.yaml",
			"dist/app.tgz":     "Chart.yaml values.yaml",
		} {
			artifact, err := fromArchive(archive, path)
			expectFiles(t, artifact, err, want)
		}
		for path, want := range map[string]string{
			"plain/depe/x": "plain has: #a.yaml, .github/",
			"nothing":      "its root has: Chart.yaml, README.md, base/",
			"plain/../..":  "lead out",
			"overlays":     "overlays/prod",
			"dist":         "it has: app.tgz",
			"lfs":          "charts/db-1.0.0.tgz is a Git LFS pointer",
		} {
			_, err := fromArchive(archive, path)
			expectInvalid(t, err, want)
		}
	}
}

func TestAPathMayNameTheWrappingFolder(t *testing.T) {
	artifact, err := fromArchive(files{"deploy/a.yaml": ""}.TarGz(), "deploy")
	expectFiles(t, artifact, err, "deploy/a.yaml")
}

func TestAKustomizationHasTheWholeTree(t *testing.T) {
	digests := map[string]bool{}
	for path, dir := range map[string]string{"overlays/prod": "overlays/prod", "base/kustomization.yaml": "base"} {
		artifact, err := fromArchive(project.In("top").TarGz(), path)
		must(t, err)
		if artifact.Dir != dir || !tree(artifact.Files).hasFile("base/kustomization.yaml") {
			t.Errorf("%s: got the folder %q of %s", path, artifact.Dir, namesOf(artifact))
		}
		digests[artifact.Digest] = true
	}
	if len(digests) != 2 {
		t.Error("two kustomizations have one digest")
	}
}

func TestTheDigestFollowsWhatIsSelected(t *testing.T) {
	digestAt := func(path, a, readme string) string {
		artifact, err := fromArchive(files{"x/a.yaml": a, "y/a.yaml": "y", "x/README": readme}.TarGz(), path)
		must(t, err)
		return artifact.Digest
	}
	first := digestAt("x", "1", "1")
	if first != digestAt("x", "1", "2") || first == digestAt("x", "2", "1") || first == digestAt("y", "1", "1") {
		t.Error("the digest is not that of the rendered files")
	}
}

func zipOf(t testing.TB, headers ...zip.FileHeader) []byte {
	t.Helper()
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, header := range headers {
		file, err := writer.CreateRaw(&header)
		must(t, err)
		_, err = file.Write(make([]byte, header.CompressedSize64))
		must(t, err)
	}
	must(t, writer.Close())
	return buffer.Bytes()
}

func TestBadZips(t *testing.T) {
	link := zip.FileHeader{Name: "a.yaml"}
	link.SetMode(fs.ModeSymlink)
	many := make([]zip.FileHeader, maxArchiveFiles+1)
	for i := range many {
		many[i].Name = strconv.Itoa(i)
	}
	half := zip.FileHeader{Name: "a.yaml", UncompressedSize64: MaxUnpackedBytes/2 + 1}
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"parent":   {zipOf(t, zip.FileHeader{Name: "../a.yaml"}), "leads out"},
		"link":     {zipOf(t, link), "link"},
		"bomb":     {zipOf(t, half, half), "256 MiB"},
		"overflow": {zipOf(t, zip.FileHeader{Name: "a.yaml", UncompressedSize64: 1 << 63}), "256 MiB"},
		"understated": {zipOf(t, zip.FileHeader{Name: "a.yaml", UncompressedSize64: 1, CompressedSize64: 100}),
			"damaged"},
		"wrong checksum": {
			zipOf(t, zip.FileHeader{Name: "a.yaml", UncompressedSize64: 1, CompressedSize64: 1, CRC32: 1}), "damaged",
		},
		"many files": {zipOf(t, many...), "50000 files"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fromArchive(c.archive, "")
			expectInvalid(t, err, c.want)
		})
	}
}
