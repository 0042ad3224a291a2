package build

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// shareCRDs notes, in a release that is being assembled, the files of crds/ whose CRDs are left to others.
func (a *assembler) shareCRDs(assembled *release.Release) {
	for id, file := range assembled.CRDFiles() {
		if !file.Shareable || a.owners.Bundle == "" {
			continue
		}
		entry, first := a.owners.Inventory[id], file.Components[0]
		found := crdStanding{
			wanted: file.Definition, actual: a.cluster.CRD(id.Name), entry: entry,
			rival: a.owners.Rival(id) != "", continued: entry.Hash == file.Hash || a.provided(file, entry.Hash),
			adopt: first.Adopt, release: first.Release,
		}
		if found.shared() {
			first.SharedCRDs = append(first.SharedCRDs, id.Name)
			slices.Sort(first.SharedCRDs)
		}
	}
}

// provided reports whether one of the components that have a CRD now had it in the form that was applied.
func (a *assembler) provided(file *release.CRDFile, applied string) bool {
	for _, stored := range []*release.Release{a.current, a.previous} {
		for _, old := range stored.Components() {
			same := func(c *release.Component) bool { return c.Name == old.Name || c.Release == old.Release }
			if slices.ContainsFunc(file.Components, same) &&
				slices.ContainsFunc(old.Objects, func(o *manifest.Object) bool { return o.Hash == applied }) {
				return true
			}
		}
	}
	return false
}

// crdStanding is how a bundle stands with a CRD that it has in crds/.
type crdStanding struct {
	wanted *manifest.Definition
	// actual is nil if there is no such CRD, and entry is zero if the bundle does not hold it.
	actual *live.Object
	entry  store.Entry
	// rival means that another bundle holds it.
	rival bool
	// continued means that the applied form came from a chart that is still there, so that any change is that chart's.
	continued bool
	// adopt and release are those of the first component that has it.
	adopt   bool
	release string
}

// shared reports whether the bundle uses the CRD as it is, in place of applying its own.
func (s crdStanding) shared() bool {
	if s.rival || s.actual == nil {
		return s.rival
	}
	held := s.entry.UID == s.actual.UID || s.actual.Ours()
	anothers := s.actual.HelmRelease != "" && s.actual.HelmRelease != s.release
	adoptable := s.adopt && s.entry.UID == "" && !anothers
	switch {
	case held && s.continued:
		return false
	case held || adoptable:
		return s.wanted.OlderThan(s.actual.Definition)
	}
	return true
}
