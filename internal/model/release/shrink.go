package release

import (
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Shrinkage is a component whose source no longer delivers Dropped of the objects that it Had.
type Shrinkage struct {
	Component    string
	Dropped, Had int
}

// Shrunken returns the components whose new content may be a download that was cut short, or the wrong file: their
// spec is unchanged, and most of their objects are gone. Where the download had no way to show its end, one is enough.
// before returns a component's earlier render, or nil if there is none or its spec has changed.
func Shrunken(after *Release, before func(*Component) *Component) []Shrinkage {
	var found []Shrinkage
	for _, c := range after.Components() {
		old := before(c)
		if old == nil || old.Content == c.Content {
			continue
		}
		dropped := countDropped(old, c, after)
		most := dropped > 1 && 2*dropped > len(old.Objects)
		if most || dropped > 0 && c.OpenEnded {
			found = append(found, Shrinkage{Component: c.Name, Dropped: dropped, Had: len(old.Objects)})
		}
	}
	return found
}

// countDropped leaves out the objects that are still somewhere in the release, and those that have a successor.
func countDropped(old, c *Component, in *Release) int {
	gone := map[manifest.ID]bool{}
	for _, object := range old.Objects {
		gone[object.ID] = true
	}
	successors := map[manifest.ID]int{}
	for _, object := range c.Objects {
		if !gone[object.ID] {
			successors[withoutSuffix(object.ID)]++
		}
	}
	for _, other := range in.Components() {
		for _, object := range other.withHooks() {
			delete(gone, object.ID)
		}
	}
	dropped := 0
	for id := range gone {
		stem := withoutSuffix(id)
		if successors[stem] == 0 {
			dropped++
		} else {
			successors[stem]--
		}
	}
	return dropped
}

// withoutSuffix cuts the hash or version that kustomize and many charts append to a name.
func withoutSuffix(id manifest.ID) manifest.ID {
	if dash := strings.LastIndex(id.Name, "-"); dash > 0 {
		id.Name = id.Name[:dash]
	}
	return id
}
