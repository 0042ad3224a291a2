package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"
	corev1 "k8s.io/api/core/v1"
)

// formatVersion is written to every head. A change that an older operator would misread needs a new version, and a
// migration from each earlier one. Format 1 is format 2 with no pieces, values or successes, so it is read as it is.
const formatVersion = 2

// caFormatVersion is written to every CA Secret.
const caFormatVersion = 1

// maxUnpacked bounds what a stored document may expand to.
const maxUnpacked = 1 << 30

// The options are valid, so neither constructor fails.
var (
	compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(2<<20), zstd.WithLowerEncoderMem(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxUnpacked))
)

type storedState struct {
	State
	Inventory []*Entry `json:"inventory,omitempty"`
	Current   blobRef  `json:"current,omitzero"`
	Previous  blobRef  `json:"previous,omitzero"`
	Pending   blobRef  `json:"pending,omitzero"`
	// SharedCRDs repeats those of Current, for other bundles to read.
	SharedCRDs []string `json:"sharedCRDs,omitempty"`
	// InventoryPieces stand in for a large Inventory.
	InventoryPieces []blobRef       `json:"inventoryPieces,omitempty"`
	Successes       []storedSuccess `json:"successes,omitempty"`
}

type document interface {
	storedState | []*Entry | storedRelease | storedOutput
}

// pack encodes a document, and puts objects in the places that it leaves for them, in order. They are compact already,
// and the encoder would spend longer on checking that than on all the rest.
func pack[T document](content T, objects ...[]byte) ([]byte, error) {
	const key, place = `"object":`, `"object":null`
	frame, err := json.Marshal(content)
	if err != nil {
		return nil, fmt.Errorf("encoding state: %w", err)
	}
	around := bytes.Split(frame, []byte(place))
	if len(around) != len(objects)+1 {
		return nil, fmt.Errorf("encoding state: there are %d places for %d objects", len(around)-1, len(objects))
	}
	parts := [][]byte{around[0]}
	for i, object := range objects {
		parts = append(parts, []byte(key), object, around[i+1])
	}
	return compressor.EncodeAll(slices.Concat(parts...), nil), nil
}

func unpack[T document](packed []byte) (content T, _ error) {
	data, err := decompressor.DecodeAll(packed, nil)
	if err == nil {
		err = json.Unmarshal(data, &content)
	}
	return content, err
}

func read[T document](l listing, ref blobRef) (content T, _ error) {
	packed, err := l.packed(ref)
	if err != nil {
		return content, err
	}
	return unpack[T](packed)
}

// packState adds the pieces of a large inventory to blobs, and returns the document that names them.
func packState(r *Record, blobs blobSet) ([]byte, error) {
	stored := storedState{
		State:     r.State,
		Inventory: slices.SortedFunc(maps.Values(r.Inventory), func(a, b *Entry) int { return a.Compare(b.ID) }),
		Current:   r.locations[r.Current].root,
		Previous:  r.locations[r.Previous].root,
		Pending:   r.locations[r.Pending].root,

		SharedCRDs: r.Current.SharedCRDs(),
	}
	for _, success := range r.Successes {
		stored.Successes = append(stored.Successes, storedSuccess{Success: success, Root: success.at.root})
	}
	if len(stored.Inventory) > largestInlineInventory {
		for _, run := range cutInventory(stored.Inventory) {
			packed, err := pack(run)
			if err != nil {
				return nil, err
			}
			stored.InventoryPieces = append(stored.InventoryPieces, blobs.add(packed))
		}
		stored.Inventory = nil
	}
	return pack(stored)
}

// readState returns the state with its whole inventory, and where all of it is but the head.
func (l listing) readState(head *corev1.Secret) (stored storedState, at location, err error) {
	if pointer := head.Data[statePartsKey]; pointer == nil {
		stored, err = unpack[storedState](head.Data[stateKey])
	} else if err = json.Unmarshal(pointer, &at.root); err == nil {
		stored, err = read[storedState](l, at.root)
	}
	if err != nil {
		return stored, at, err
	}
	at.pieces = stored.InventoryPieces
	for _, ref := range at.pieces {
		entries, err := read[[]*Entry](l, ref)
		if err != nil {
			return stored, at, err
		}
		stored.Inventory = append(stored.Inventory, entries...)
	}
	return stored, at, nil
}
