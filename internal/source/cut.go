package source

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// errCutDownload is transient, as the next download may be whole.
var errCutDownload = fault.Transientf(v1alpha1.ReasonSourceInvalid,
	"the download is cut short of the length that the server announced; check the server and any proxy")

// nameCut reports a body that ends before its Content-Length, its last chunk or the end of its encoding.
func nameCut(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutDownload
	}
	return err
}

// damage words an error of a tar or gzip reader.
func damage(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutArchive
	}
	return errDamagedArchive
}

// endWatcher notes whether more was asked of a reader than it had.
type endWatcher struct {
	io.Reader
	ranOut bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ranOut = w.ranOut || n < len(p) && errors.Is(err, io.EOF)
	return n, err
}

// listsFirstMember reports whether a zip's directory is its own. The directory is looked for from the end, so in a cut
// zip the one that is found may be that of a zip inside it.
func listsFirstMember(reader *zip.Reader, archive []byte) bool {
	const headerBytes, nameLength, extraLength = 30, 26, 28
	if len(archive) < headerBytes || string(archive[:4]) != "PK\x03\x04" {
		return true // It has no members.
	}
	field := func(offset int) int64 { return int64(binary.LittleEndian.Uint16(archive[offset:])) }
	return slices.ContainsFunc(reader.File, func(file *zip.File) bool {
		start, err := file.DataOffset()
		return err == nil && start == headerBytes+field(nameLength)+field(extraLength)
	})
}

// packagedSubchart matches the archives that Helm loads, in a chart's folder or archive.
var packagedSubchart = regexp.MustCompile(`^([^/]+/)?(charts/[^/]+/)*charts/[^/_.][^/]*\.tgz$`)

// maxInnerSubchartBytes bounds the memory for an archive within a sub-chart's archive.
const maxInnerSubchartBytes = 8 << 20

// subchartCheck finds cut archives among a chart's sub-charts, of which Helm would take the files that are left.
type subchartCheck struct {
	// unpacked counts the bytes of all of them. What is past the limit is for the renderer to refuse.
	unpacked int64
}

func (c *subchartCheck) isCut(file File, depth int) bool {
	room := MaxUnpackedBytes - c.unpacked
	if !isGzip(file.Data) || !packagedSubchart.MatchString(file.Name) || room <= 0 || depth > maxDependencyDepth {
		return false
	}
	stream := &io.LimitedReader{N: room}
	err := walkTarWithin(file.Data, stream, func(e entry) error {
		if !e.regular || !packagedSubchart.MatchString(e.name) || e.size > maxInnerSubchartBytes {
			return nil
		}
		inner := File{Name: e.name, Data: make([]byte, e.size)}
		if err := e.read(inner.Data); err != nil {
			return damage(err)
		}
		if c.isCut(inner, depth+1) {
			return errCutArchive
		}
		return nil
	})
	c.unpacked += room - stream.N
	return errors.Is(err, errCutArchive)
}
