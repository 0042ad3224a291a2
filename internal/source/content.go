package source

import (
	"context"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// layout says how the files of a delivery came to be together.
type layout int

const (
	// loose files were each put there to be rendered, so their names do not count.
	loose layout = iota
	// packed files come from an archive or an artifact, which may have one folder around them all.
	packed
	// checkedOut files are a commit's.
	checkedOut
)

// content is all that a source delivered, before a path selects from it. It is shared, and must not be changed.
type content struct {
	// place names it in messages.
	place   string
	digest  string
	layout  layout
	files   tree
	omitted omissions
	// archive is the file that was unpacked, kept only for a chart, whose provenance is about it.
	archive []byte
	// validator lets the next download of the same URL be conditional.
	validator validator
	openEnded bool
}

func (c *content) size() int {
	return len(c.place) + c.files.size() + c.omitted.size() + cap(c.archive)
}

// isChart reports whether the content is a chart as Helm packages it.
func (c *content) isChart() bool {
	return c.layout == packed && IsChart(c.files.below(c.files.wrapper()))
}

// open judges a file by its bytes, since names and content types are often wrong.
func open(place, name string, data []byte, room reserve) (*content, error) {
	c := &content{place: place, digest: digestOf(data), files: tree{{Name: name, Data: data}}}
	if !isArchive(data) {
		return c, nil
	}
	files, omitted, err := unpack(data, &budget{}, room)
	if err != nil {
		return nil, invalidf("%s: %v", place, err)
	}
	c.layout, c.files, c.omitted = packed, files, omitted
	if c.isChart() {
		c.archive = data
	}
	return c, nil
}

// opener does as open does.
type opener func(place, name string, data []byte) (*content, error)

// opener unpacks each archive that is not a download of its own once, however many components name it.
func (s *Session) opener(ctx context.Context) opener {
	return func(place, name string, data []byte) (*content, error) {
		key := digest.Of("archive", place, digestOf(data))
		return s.contents.once(ctx, key, func(room reserve) (*content, error) { return open(place, name, data, room) })
	}
}

// openKeys returns the content of a ConfigMap: its files, or what its only key unpacks to.
func openKeys(keys map[string][]byte, open opener) (*content, error) {
	var files tree
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if len(keys) == 1 && isArchive(keys[key]) {
			return open("key "+key, key, keys[key])
		}
		files = append(files, File{Name: key, Data: keys[key]})
	}
	return &content{place: "the ConfigMap", digest: files.digest(), files: files}, nil
}

// impostor names what arrived in place of an archive or a file, or returns "".
func (c *content) impostor() manifest.Impostor {
	if c.layout != loose || len(c.files) != 1 {
		return ""
	}
	return manifest.ImpostorIn(c.files[0].Data)
}
