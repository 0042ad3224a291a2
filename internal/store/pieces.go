package store

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// What is large is stored in pieces, which are named for their content. A piece that has not changed is neither written
// nor stored again. What is small stays in its document, as a Secret of its own would cost more than it saves.
const (
	largestInlineComponent = 2 << 10
	// pieceBytes is the mean size of a component's piece, before compression.
	pieceBytes = 256 << 10

	largestInlineInventory = 1000
	// pieceEntries is the mean length of an inventory's piece.
	pieceEntries = 250
)

// cut splits items into runs that weigh mean on average. Whether a run ends after an item depends on that item alone,
// so one that comes, goes or changes leaves the other runs as they are.
func cut[T any](items []T, mean int, describe func(T) (id manifest.ID, weight int)) (runs [][]T) {
	start := 0
	for i, item := range items {
		id, weight := describe(item)
		sum := sha256.Sum256([]byte(id.String()))
		if i == len(items)-1 || binary.BigEndian.Uint64(sum[:])%uint64(mean) < uint64(weight) {
			runs, start = append(runs, items[start:i+1]), i+1
		}
	}
	return runs
}

func cutInventory(entries []*Entry) [][]*Entry {
	return cut(entries, pieceEntries, func(e *Entry) (manifest.ID, int) { return e.ID, 1 })
}

// cutObjects returns at least one run.
func cutObjects(objects []*manifest.Object) [][]*manifest.Object {
	if len(objects) == 0 {
		return [][]*manifest.Object{nil}
	}
	return cut(objects, pieceBytes, func(o *manifest.Object) (manifest.ID, int) { return o.ID, len(o.JSON) })
}

func sizeOf(c *release.Component) int {
	size := len(c.Values.Plain) + len(c.Values.Masked)
	for _, object := range c.Objects {
		size += len(object.JSON)
	}
	for _, hook := range c.Hooks {
		size += len(hook.JSON)
	}
	return size
}
