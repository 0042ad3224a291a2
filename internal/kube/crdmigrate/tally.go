package crdmigrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	namesShown = 3
	// mostFindings bounds memory and status: the keys of a free-form map can make a new path in every object.
	mostFindings = 20
)

// sample counts objects, and remembers the first few.
type sample struct {
	count int
	names []string
	// partial means that not all objects were looked at.
	partial bool
}

func (s *sample) add(object manifest.Fields) {
	s.count++
	if len(s.names) < namesShown {
		s.names = append(s.names, manifest.IDOf(object).String())
	}
}

// String gives "5 objects (Widget a/b, Widget a/c, Widget a/d and 2 more)".
func (s sample) String() string {
	text := fmt.Sprintf("%d objects (%s", s.count, strings.Join(s.names, ", "))
	if s.count == 1 {
		text = "1 object (" + s.names[0]
	}
	if s.count > len(s.names) {
		text += fmt.Sprintf(" and %d more", s.count-len(s.names))
	}
	if s.partial {
		text = "at least " + text
	}
	return text + ")"
}

// finding is one thing that would happen to one field.
type finding struct {
	// text is a sentence that lacks only its objects.
	text string
	loss bool
}

func findingsOf(effect crd.Effect, version string) []finding {
	var found []finding
	for _, path := range effect.Pruned {
		found = append(found, finding{
			text: fmt.Sprintf("%s is not in the schema of %s, and would be erased from", path, version), loss: true,
		})
	}
	for _, path := range effect.Misfits {
		found = append(found,
			finding{text: fmt.Sprintf("%s has a type in %s that does not fit its value in", path, version), loss: true})
	}
	for _, why := range effect.Invalid {
		found = append(found,
			finding{text: fmt.Sprintf("%s: the schema of %s is stricter, and is not met by", why, version)})
	}
	return found
}

// tally holds the objects of each finding.
type tally map[finding]sample

func (t tally) add(object manifest.Fields, found []finding) {
	for _, f := range found {
		if objects, known := t[f]; known || t.size(f.loss) < mostFindings {
			objects.add(object)
			t[f] = objects
		}
	}
}

func (t tally) size(loss bool) int {
	n := 0
	for f := range t {
		if f.loss == loss {
			n++
		}
	}
	return n
}

// merge takes in a tally of the same objects, read at another version.
func (t tally) merge(other tally) {
	for f, objects := range other {
		if objects.count > t[f].count {
			t[f] = objects
		}
	}
}

// sentences words the losses, or else the warnings. Those that touch the most objects come first.
func (t tally) sentences(loss, partial bool) []string {
	var texts []string
	for _, f := range slices.SortedFunc(maps.Keys(t), func(a, b finding) int {
		return cmp.Or(cmp.Compare(t[b].count, t[a].count), cmp.Compare(a.text, b.text))
	}) {
		if objects := t[f]; f.loss == loss {
			objects.partial = partial
			texts = append(texts, f.text+" "+objects.String())
		}
	}
	return texts
}
