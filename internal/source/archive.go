package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
)

const (
	// MaxUnpackedBytes limits what one source may unpack to.
	MaxUnpackedBytes = 256 << 20
	maxArchiveFiles  = 50_000
	maxNameBytes     = 1024
)

var (
	errDamagedArchive = errors.New("the archive is damaged, or is not a tar.gz, tar or zip file; make it again")
	errCutArchive     = errors.New("the archive is damaged: it is cut short; make or upload it again")
	errUnpackedSize   = fmt.Errorf("the archive unpacks to more than the limit of %d MiB; use a smaller one",
		MaxUnpackedBytes>>20)
	errFileCount = fmt.Errorf("the archive has more than the limit of %d files; use a smaller one", maxArchiveFiles)
)

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

func isTar(data []byte) bool {
	magic := data[min(len(data), 257):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

func isArchive(data []byte) bool { return isGzip(data) || isZip(data) || isTar(data) }

// budget counts what a source has unpacked to, against the limits.
type budget struct {
	bytes int64
	files int
}

func (b *budget) spend(size int64) error {
	switch {
	case size < 0 || size > MaxUnpackedBytes-b.bytes:
		return errUnpackedSize
	case b.files == maxArchiveFiles:
		return errFileCount
	}
	b.bytes += size
	b.files++
	return nil
}

// entry is a member of an archive. Only a regular file can be read.
type entry struct {
	name                  string
	size                  int64
	folder, link, regular bool
	read                  func(into []byte) error
	// target is where a link leads, from its folder.
	target func() string
}

// unpack returns the regular files of an archive, and its links. It measures them first, so that a bomb is refused
// before it has taken any memory.
func unpack(archive []byte, spent *budget, room reserve) (tree, []omission, error) {
	walk, before := walkTar, spent.bytes
	if isZip(archive) {
		walk = walkZip
	}
	var names int64
	err := walk(archive, func(e entry) error {
		if err := e.check(); err != nil {
			return err
		}
		names += fileOverhead + int64(len(e.name))
		if e.link {
			return spent.spend(e.size + maxNameBytes)
		}
		return spent.spend(e.size)
	})
	if err != nil {
		return nil, nil, err
	}
	if err := room(spent.bytes - before + names); err != nil {
		return nil, nil, err
	}
	var files []File
	var links []omission
	err = walk(archive, func(e entry) error {
		name := cleanName(e.name)
		// The tar and zip of macOS add files of attributes.
		if e.folder || strings.HasPrefix(path.Base(name), "._") || strings.HasPrefix(name, "__MACOSX/") {
			return nil
		}
		if e.link {
			links = append(links, omission{name: name, target: e.target(), refusal: func() error {
				return invalidf("%q is a link that does not lead to a file or folder of the archive; "+
					"replace it with a copy of what it stands for", fault.Clip(name, 200))
			}})
			return nil
		}
		file := File{Name: name, Data: make([]byte, e.size)}
		if err := e.read(file.Data); err != nil {
			return errDamagedArchive
		}
		files = append(files, file)
		return nil
	})
	return newTree(files), links, err
}

func (e entry) check() error {
	shown := fault.Clip(e.name, 200)
	switch {
	case e.folder:
		return nil
	case leadsOut(e.name):
		return fmt.Errorf("the path %q leads out of the archive; make the archive again", shown)
	case len(e.name) > maxNameBytes:
		return fmt.Errorf("the path %q is longer than the limit of %d bytes; shorten it", shown, maxNameBytes)
	case !e.regular && !e.link:
		return fmt.Errorf("%q in the archive is a special file; make the archive of plain files", shown)
	}
	return nil
}

// cleanName also takes backslashes, as some Windows tools write them.
func cleanName(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// leadsOut reports whether name is anything but a path below the root.
func leadsOut(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return path.IsAbs(name) || strings.Index(path.Clean(name), ":/") == 1 || path.Clean(name) == "." ||
		slices.Contains(strings.Split(name, "/"), "..")
}

func walkTar(archive []byte, visit func(entry) error) error {
	return walkTarWithin(archive, &io.LimitedReader{N: MaxUnpackedBytes + 1}, visit)
}

// walkTarWithin unpacks through stream, and so spends its room. Headers and padding count too, since a bomb can be made
// of them alone.
func walkTarWithin(archive []byte, stream *io.LimitedReader, visit func(entry) error) (err error) {
	stream.R = bytes.NewReader(archive)
	if isGzip(archive) {
		if stream.R, err = gzip.NewReader(stream.R); err != nil {
			return damage(err)
		}
	}
	err = visitTar(stream, visit)
	if err == nil {
		// The checksum comes after the tar's end. A bad header there is padding after a sound gzip stream.
		_, rest := io.Copy(io.Discard, stream)
		if rest != nil && !errors.Is(rest, gzip.ErrHeader) {
			err = damage(rest)
		}
	}
	if stream.N == 0 {
		return errUnpackedSize
	}
	return err
}

func visitTar(stream io.Reader, visit func(entry) error) error {
	input := &endWatcher{Reader: stream}
	reader := tar.NewReader(input)
	read := func(into []byte) error {
		_, err := io.ReadFull(reader, into)
		return err
	}
	for {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && input.ranOut: // The library does not insist on a tar's end marker.
			return errCutArchive
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damage(err)
		}
		err = visit(entry{
			name: header.Name, size: header.Size, read: read, regular: header.Typeflag == tar.TypeReg,
			folder: header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader,
			link:   header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink,
			target: func() string { return tarTarget(header) },
		})
		if err != nil {
			return err
		}
	}
}

// tarTarget returns "" for a link that cannot be followed. A hard link names its file from the archive's root.
func tarTarget(header *tar.Header) string {
	if len(header.Linkname) > maxNameBytes {
		return ""
	}
	if header.Typeflag == tar.TypeSymlink {
		return header.Linkname
	}
	target, _ := filepath.Rel(path.Dir(cleanName(header.Name)), cleanName(header.Linkname))
	return filepath.ToSlash(target)
}

func walkZip(archive []byte, visit func(entry) error) error {
	// The reader holds the whole directory in memory before any of it can be counted.
	if bytes.Count(archive, []byte("PK\x01\x02")) > maxArchiveFiles {
		return errFileCount
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil || !listsFirstMember(reader, archive) {
		return errDamagedArchive
	}
	for _, file := range reader.File {
		err := visit(entry{
			name: file.Name, size: int64(min(file.UncompressedSize64, MaxUnpackedBytes+1)),
			folder: file.Mode().IsDir() || strings.HasSuffix(file.Name, `\`), regular: file.Mode().IsRegular(),
			link: file.Mode().Type() == fs.ModeSymlink, read: func(into []byte) error { return readZipped(file, into) },
			target: func() string { return zipTarget(file) },
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// zipTarget returns "" for a link that cannot be followed.
func zipTarget(link *zip.File) string {
	if link.UncompressedSize64 > maxNameBytes {
		return ""
	}
	target := make([]byte, link.UncompressedSize64)
	if err := readZipped(link, target); err != nil {
		return ""
	}
	return string(target)
}

func readZipped(file *zip.File, into []byte) error {
	reader, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	if _, err := io.ReadFull(reader, into); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, reader) // The end is where the checksum and the declared size are checked.
	return err
}
