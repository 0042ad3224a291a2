package store

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// snapshot is a record as it was last loaded or saved.
type snapshot struct {
	state     []byte
	entries   map[manifest.ID]Entry
	releases  [3]*release.Release
	successes []Success
}

// MarkSaved takes the record as it is for the stored one.
func (r *Record) MarkSaved() {
	r.saved = &snapshot{
		state: r.significant(), entries: make(map[manifest.ID]Entry, len(r.Inventory)),
		releases: r.held(), successes: slices.Clone(r.Successes),
	}
	for id, entry := range r.Inventory {
		r.saved.entries[id] = entry.copy()
	}
}

// HasSpareSecrets reports whether a record was loaded beside Secrets that it does not use, as after a crash in the
// middle of a Save. The next one deletes them.
func (r *Record) HasSpareSecrets() bool {
	return r.Found && slices.Contains(slices.Collect(maps.Values(r.secrets)), "")
}

// Changed reports whether the record has to be saved.
func (r *Record) Changed() bool {
	saved := r.saved
	same := func(a, b Success) bool { return a.Revision == b.Revision && a.Release == b.Release }
	if saved == nil || saved.releases != r.held() || len(saved.entries) != len(r.Inventory) ||
		!slices.EqualFunc(saved.successes, r.Successes, same) {
		return true
	}
	for id, entry := range r.Inventory {
		if !entry.equal(saved.entries[id]) {
			return true
		}
	}
	return !bytes.Equal(saved.state, r.significant())
}

// significant encodes the state without what is only stored along with other changes.
func (r *Record) significant() []byte {
	state := r.State
	state.Generation, state.HeedsNulls = 0, false
	data, _ := json.Marshal(state) // It always encodes.
	return data
}

// Copy returns a record that can be changed without changing r, and is not to be saved.
func (r *Record) Copy() *Record {
	c := NewRecord(r.Bundle)
	c.Current, c.Previous, c.Pending, c.Found = r.Current, r.Previous, r.Pending, r.Found
	c.Successes = slices.Clone(r.Successes)
	_ = json.Unmarshal(r.significant(), &c.State) // It has just been encoded.
	for id, entry := range r.Inventory {
		c.Inventory[id] = new(entry.copy())
	}
	return c
}

func (e *Entry) copy() Entry {
	c := *e
	c.Warnings = slices.Clone(e.Warnings)
	if e.Migration != nil {
		c.Migration = new(*e.Migration)
	}
	return c
}

// equal is spelled out, as reflection would add milliseconds to each repair in a large bundle.
func (e *Entry) equal(other Entry) bool {
	return e.ID == other.ID && e.Version == other.Version && e.Position == other.Position &&
		e.Equal(other.LastApplied) &&
		e.Existed == other.Existed && e.Guest == other.Guest && e.Protected == other.Protected &&
		e.Component == other.Component && e.Orphan == other.Orphan && e.Ended == other.Ended &&
		e.HelmRelease == other.HelmRelease && ptr.Equal(e.Migration, other.Migration)
}
