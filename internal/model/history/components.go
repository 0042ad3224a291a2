package history

import (
	"maps"
	"slices"
)

// maxComponents is the bound of Revision.Components in the CRD.
const maxComponents = 64

// Components adds to known the components whose output differs between two sets of digests, and sorts them.
func Components(known []string, from, to map[string]string) []string {
	changed := slices.Clone(known)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to)) {
		if from[name] != to[name] {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	changed = slices.Compact(changed)
	return changed[:min(len(changed), maxComponents)]
}
