package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"slices"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestInline(t *testing.T) {
	request := Request{Source: v1alpha1.Source{Inline: "abc"}}
	_, artifact, err := NewFetcher(Options{}).Session().Pin(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	const want = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	if artifact.Digest != want || namesOf(artifact) != "inline" || string(artifact.Files[0].Data) != "abc" {
		t.Errorf("got %+v", artifact)
	}
}

func TestConfigMapDigestFollowsContentOnly(t *testing.T) {
	digests := map[string]bool{}
	variants := []map[string][]byte{
		{}, {"a": nil}, {"b": nil}, {"a": []byte("bc")}, {"ab": []byte("c")},
		{"a": []byte("1"), "b": []byte("2"), "c": nil}, {"a": []byte("12"), "b": nil, "c": nil},
	}
	for _, files := range slices.Repeat(variants, 20) {
		artifact, err := configMap(files)
		must(t, err)
		digests[artifact.Digest] = true
		if len(files) == 3 && namesOf(artifact) != "a b c" {
			t.Fatalf("got the order %s", namesOf(artifact))
		}
	}
	if len(digests) != len(variants) {
		t.Errorf("%d ConfigMaps have %d digests", len(variants), len(digests))
	}
}

func TestConfigMapRefusesPartsOfCharts(t *testing.T) {
	_, err := configMap(map[string][]byte{"app.tgz": chartArchive(t), "a.yaml": nil})
	expectInvalid(t, err, "key app.tgz", "of its own")
	_, err = configMap(map[string][]byte{"Chart.yaml": nil, "a.yaml": nil})
	expectInvalid(t, err, "helm package")
}

func TestChartArchiveLayouts(t *testing.T) {
	for name, headers := range map[string][]tar.Header{
		"helm":      {{Name: "app/t/a"}, {Name: "app/Chart.yaml"}},
		"no folder": {{Name: "./", Typeflag: tar.TypeDir}, {Name: "./t/a"}, {Name: "./Chart.yaml"}},
		"Windows":   {{Name: `app\t\a`}, {Name: `app\Chart.yaml`}},
		"macOS":     {{Name: "._app"}, {Name: "app/t/._a"}, {Name: "app/t/a"}, {Name: "app/Chart.yaml"}},
	} {
		archive := archiveOf(t, headers...)
		artifact, err := configMap(map[string][]byte{"any": archive})
		if err != nil || namesOf(artifact) != "Chart.yaml t/a" || artifact.Digest != digestOf(archive) {
			t.Errorf("%s: got %+v, %v", name, artifact, err)
		}
	}
}

func TestBadArchives(t *testing.T) {
	chart, sound := tar.Header{Name: "app/Chart.yaml"}, chartArchive(t)
	wrongChecksum := slices.Clone(sound)
	wrongChecksum[len(sound)-5]++
	var hugeHeader bytes.Buffer
	zipped := gzip.NewWriter(&hugeHeader)
	must(t, tar.NewWriter(zipped).WriteHeader(&tar.Header{Name: "app/big", Size: MaxUnpackedBytes + 1}))
	must(t, zipped.Close())
	var zeros bytes.Buffer
	zipped = gzip.NewWriter(&zeros)
	_, err := zipped.Write(make([]byte, 1<<20))
	must(t, err)
	must(t, zipped.Close())

	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"parent":         {archiveOf(t, chart, tar.Header{Name: "app/../../x"}), "leads out"},
		"Windows parent": {archiveOf(t, chart, tar.Header{Name: `app\..\..\x`}), "leads out"},
		"absolute":       {archiveOf(t, chart, tar.Header{Name: "/x"}), "leads out"},
		"drive":          {archiveOf(t, chart, tar.Header{Name: `c:\x`}), "leads out"},
		"symbolic link": {archiveOf(t, chart, tar.Header{Name: "app/x", Typeflag: tar.TypeSymlink, Linkname: "y"}),
			"link"},
		"hard link": {archiveOf(t, chart, tar.Header{Name: "app/x", Typeflag: tar.TypeLink, Linkname: "y"}),
			"link"},
		"two folders":    {archiveOf(t, chart, tar.Header{Name: "other/x"}), "set path to one of them"},
		"no chart":       {archiveOf(t, tar.Header{Name: "a/b/Chart.yaml"}), "set path to one of them"},
		"truncated":      {sound[:len(sound)/2], "damaged"},
		"wrong checksum": {wrongChecksum, "damaged"},
		"huge file":      {hugeHeader.Bytes(), "256 MiB"},
		"huge padding":   {slices.Concat(sound, bytes.Repeat(zeros.Bytes(), 257)), "256 MiB"},
		"many files":     {archiveOf(t, slices.Repeat([]tar.Header{chart}, maxArchiveFiles+1)...), "50000 files"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := configMap(map[string][]byte{"app.tgz": c.archive})
			expectInvalid(t, err, "key app.tgz", c.want)
		})
	}
}

func TestCacheForgetsTheLeastRecentlyUsed(t *testing.T) {
	c := newCache[bool](250)
	put := func(name string, size int) { c.put(name, true, size) }
	put("a", 100)
	put("a", 100)
	put("b", 100)
	c.get("a")
	put("c", 100)
	put("huge", 300)
	for name, want := range map[string]bool{"a": true, "b": false, "c": true, "huge": false} {
		if got := c.get(name); got != want {
			t.Errorf("%s cached: %t", name, got)
		}
	}
}
