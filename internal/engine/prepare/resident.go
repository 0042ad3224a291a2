package prepare

import (
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/model/release"
)

// NoteResident tells the memory budget what the bundle keeps. While a build runs, that has the word.
func (b *Builder) NoteResident(revisions *revision.Revisions) {
	kept := [3]*release.Release{revisions.Current, revisions.Previous, revisions.Pending}
	if b.Running == nil && (b.resident == nil || *b.resident != kept) {
		b.resident = &kept
		b.Pipeline.Fetcher.Memory().SetResident(revisions.Bundle, release.MemoryOf(kept[:]...))
	}
}

// Close ends the build that is running, if any, and gives back the bundle's memory.
func (b *Builder) Close(bundle string) {
	b.Cancel()
	b.Pipeline.Fetcher.Memory().SetResident(bundle, 0)
}
