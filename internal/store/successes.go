package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/internal/model/release"
)

// Success is a revision that succeeded, and whose render is stored. It is part of the stored format.
type Success struct {
	Revision int64 `json:"revision"`
	// Secrets holds the values from Secrets that the render may have.
	Secrets []string `json:"secrets,omitempty"`
	// Regenerated lists the requests for which the render has new random values.
	Regenerated []release.Regeneration `json:"regenerated,omitempty"`
	// Release is nil once the render is stored and is none of the record's own. Store.Render then reads it.
	Release *release.Release `json:"-"`

	at location
}

type storedSuccess struct {
	Success
	Root blobRef `json:"release"`
}

// Render returns the render of one of a record's successes.
func (s *Store) Render(ctx context.Context, r *Record, success Success) (*release.Release, error) {
	if success.Release != nil {
		return success.Release, nil
	}
	l, err := s.list(ctx, r.Bundle)
	if err != nil {
		return nil, err
	}
	render, _, err := l.readRelease(success.at.root, r.Current)
	if err != nil {
		return nil, fmt.Errorf("reading the stored render of revision %d: %w", success.Revision, err)
	}
	return render, nil
}

// readSuccess checks that a render is whole, and decodes none of its pieces.
func (r *Record) readSuccess(l listing, stored storedSuccess) error {
	success := stored.Success
	root, err := read[storedRelease](l, stored.Root)
	if err != nil {
		return err
	}
	success.at = location{root: stored.Root, pieces: root.pieces()}
	for _, ref := range success.at.pieces {
		if _, err := l.packed(ref); err != nil {
			return err
		}
	}
	for _, held := range r.held() {
		if held != nil && success.Release == nil && r.locations[held].root == stored.Root {
			success.Release = held
		}
	}
	r.trust(success.at, l)
	r.Successes = append(r.Successes, success)
	return nil
}

// locateSuccesses comes after the renders that are in memory have been written. It drops those that are not, and have
// lost a Secret.
func (r *Record) locateSuccesses() {
	for i, success := range r.Successes {
		if success.Release != nil {
			r.Successes[i].at = r.locations[success.Release]
		}
	}
	r.Successes = slices.DeleteFunc(r.Successes, func(s Success) bool { return !r.has(s.at) })
}

// freeRenders comes after a save. Only the record's own releases stay in memory.
func (r *Record) freeRenders() {
	held := r.held()
	for i, success := range r.Successes {
		if !slices.Contains(held[:], success.Release) {
			r.Successes[i].Release = nil
		}
	}
	for stored := range r.locations {
		if !slices.Contains(held[:], stored) {
			delete(r.locations, stored)
		}
	}
}
