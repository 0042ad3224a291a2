package source

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func gzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, err := writer.Write(data)
	must(t, errors.Join(err, writer.Close()))
	return buffer.Bytes()
}

func TestNoPartOfAnArchiveIsTakenForTheWhole(t *testing.T) {
	// A long name has a header of its own, and a file of 512 bytes no padding.
	all := files{"a.yaml": "a", "b.yaml": strings.Repeat("b", 512), strings.Repeat("c", 120) + ".yaml": "c"}
	for name, archive := range map[string][]byte{"tar": all.Tar(), "tar.gz": all.TarGz(), "zip": all.Zip()} {
		for length := range archive {
			if _, _, err := unpack(archive[:length], &budget{}, anyRoom); err == nil {
				t.Fatalf("%d bytes of a %s of %d pass", length, name, len(archive))
			}
		}
		if unpacked, _, err := unpack(archive, &budget{}, anyRoom); err != nil || len(unpacked) != len(all) {
			t.Errorf("%s: got %d files, %v", name, len(unpacked), err)
		}
	}
}

func TestACutIsFoundInsideWhatIsWhole(t *testing.T) {
	cut := gzipped(t, files{"db/Chart.yaml": "", "db/templates/a.yaml": "a"}.Tar()[:512])
	_, err := fromArchive(cut, "")
	expectInvalid(t, err, "cut short")
	_, err = openLayers("the artifact", []layer{{data: cut}, {title: "a.yaml"}}, anyRoom)
	expectInvalid(t, err, "layer 1", "cut short")

	chart := func(subchart []byte) []byte {
		return files{"app/Chart.yaml": "", "app/charts/db-1.0.0.tgz": string(subchart)}.TarGz()
	}
	whole := chartArchive(t)
	for _, subchart := range [][]byte{cut, chart(cut), whole[:len(whole)-4]} {
		_, err = fromArchive(chart(subchart), "")
		expectInvalid(t, err, "charts/db-1.0.0.tgz", "cut short")
	}
	artifact, err := fromArchive(chart(chart(whole)), "")
	expectFiles(t, artifact, err, "Chart.yaml charts/db-1.0.0.tgz")
}

func TestACutZipIsNotTakenForOneInsideIt(t *testing.T) {
	var outer bytes.Buffer
	writer := zip.NewWriter(&outer)
	member, err := writer.CreateHeader(&zip.FileHeader{Name: "examples.zip", Method: zip.Store})
	must(t, err)
	_, err = member.Write(files{"a.yaml": "a"}.Zip())
	must(t, errors.Join(err, writer.Flush()))
	_, err = fromArchive(outer.Bytes(), "")
	expectInvalid(t, err, "damaged")
}

func TestACutDownloadIsRefusedAndTriedAgain(t *testing.T) {
	const text = "entries: {}\n"
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/length":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, text)
		case "/chunks":
			_, _ = io.WriteString(w, text)
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		default:
			w.Header().Set("Content-Encoding", "gzip")
			encoded := gzipped(t, []byte(text))
			_, _ = w.Write(encoded[:len(encoded)-4])
		}
	})
	for _, source := range []v1alpha1.Source{
		urlSource(server.URL + "/length"), urlSource(server.URL + "/chunks"), chartSource(server.URL, "app", "1.x"),
	} {
		_, err := fetchWith(t, loopbackFetcher(), source, nil)
		expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceInvalid, server.URL, "cut short")
	}
}
