package release

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// CRDFile is an object that some chart of a release has in its crds/. Helm skips such a file if the object exists, so
// copies that differ are no fault.
type CRDFile struct {
	// Object is the copy that counts: one that is not from crds/, or else the newest among the components' first.
	*manifest.Object
	// Components are those that have a copy, in order.
	Components []*Component
	// Shareable means that it is a CRD which each of them has in crds/, so that the bundle need not own it.
	Shareable bool
}

// FromCRDsDir reports whether one of the component's objects is a file of a chart's crds/.
func (c *Component) FromCRDsDir(o *manifest.Object) bool {
	return c.Version != "" && o.Origin.InCRDsDir()
}

// CRDsDir holds the digests of the files of a chart's crds/, and of the objects that came of them. With it, a later
// render need not read the same files again, which for many charts is most of the work.
type CRDsDir struct {
	Files   string `json:"files"`
	Objects string `json:"objects"`
}

// CRDsDirObjects returns the component's objects that are from crds/, and their digest.
func (c *Component) CRDsDirObjects() (objects []*manifest.Object, sum string) {
	var parts []string
	for _, o := range c.Objects {
		if c.FromCRDsDir(o) {
			objects, parts = append(objects, o), append(parts, o.Hash)
		}
	}
	return objects, digest.Of(parts...)
}

// HasInCRDsDir reports whether any of the component's copies of an object is a file of a chart's crds/.
func (c *Component) HasInCRDsDir(id manifest.ID) bool {
	return slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool { return o.ID == id && c.FromCRDsDir(o) })
}

// CRDFiles returns the objects that the release's charts have in their crds/.
func (r *Release) CRDFiles() map[manifest.ID]*CRDFile {
	files := map[manifest.ID]*CRDFile{}
	for _, c := range r.Components() {
		for _, o := range c.Objects {
			if c.FromCRDsDir(o) && files[o.ID] == nil {
				files[o.ID] = &CRDFile{Object: o, Shareable: o.Definition != nil}
			}
		}
	}
	declared := map[manifest.ID]bool{}
	for _, c := range r.Components() {
		for _, o := range c.Objects {
			file := files[o.ID]
			if file == nil {
				continue
			}
			first := !slices.Contains(file.Components, c)
			if first {
				file.Components = append(file.Components, c)
				file.Shareable = file.Shareable && c.HasInCRDsDir(o.ID)
			}
			switch {
			case declared[o.ID]:
			case !c.FromCRDsDir(o):
				file.Object, declared[o.ID] = o, true
			case first && supersedes(o, file.Object):
				file.Object = o
			}
		}
	}
	return files
}

func supersedes(next, old *manifest.Object) bool {
	return next.Definition != nil && old.Definition.OlderThan(next.Definition) &&
		!next.Definition.OlderThan(old.Definition)
}

// SharedCRDs lists the names of the CRDs that the release uses and leaves to others.
func (r *Release) SharedCRDs() (names []string) {
	for _, c := range r.Components() {
		names = append(names, c.SharedCRDs...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
