package drift

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Merge is what an apply would make of a live object, as nearly as managedFields tell without the schema.
type Merge struct {
	result manifest.Fields
	// added holds what others have set and we do not declare, and missing what we declare and the live object lacks.
	added, missing []Part
	// Doubtful means that the apply changes something right beside what others have added.
	Doubtful bool
}

// Part is a field or a list item.
type Part struct {
	Change
	Trail Trail
	// ceded means that an ignore rule leaves it to its manager.
	ceded bool
}

type merger struct {
	*walk
	Merge
}

// Merge lays desired, as Compare has left it, over a live object.
func (c Comparison) Merge(desired, actual manifest.Fields) Merge {
	m := &merger{walk: &walk{Comparison: c, ignored: parsePointers(c.Ignored)}}
	m.result = m.fields(owners(c.Manager, actual), desired, actual)
	return m.Merge
}

func (m *merger) fields(at place, desired, actual manifest.Fields) manifest.Fields {
	merged := manifest.Fields{}
	for _, key := range slices.Sorted(maps.Keys(actual)) {
		if _, declared := desired[key]; declared {
			continue
		}
		if m.stays(at.child(key), !covers(desired, actual)) {
			merged[key] = actual[key]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(desired)) {
		merged[key] = m.declared(at.child(key), desired[key], actual[key])
	}
	return merged
}

func (m *merger) declared(at place, desired, actual any) any {
	switch typed := actual.(type) {
	case nil:
		m.missing = append(m.missing, Part{Change: at.change(), Trail: at.trail})
	case manifest.Fields:
		if wanted, isMap := desired.(manifest.Fields); isMap && !at.atomic() {
			return m.fields(at, wanted, typed)
		}
	case []any:
		if wanted, isList := desired.([]any); isList && len(at.elements("k:")) > 0 {
			return m.items(at, wanted, typed)
		} else if len(at.elements("v:")) > 0 {
			return actual
		}
	}
	return desired
}

func (m *merger) items(at place, desired, actual []any) []any {
	var merged []any
	elements, paired := at.elements("k:"), map[string]bool{}
	for i, item := range desired {
		fields, _ := item.(manifest.Fields)
		element := elementAmong(item, elements)
		if live := itemOf(actual, element); live != nil {
			item, paired[element] = m.fields(at.item(i, fields, element), fields, live), true
		} else {
			below := at.item(i, fields, elementLike(fields, elements[0]))
			m.missing = append(m.missing, Part{Change: below.change(), Trail: below.trail})
		}
		merged = append(merged, item)
	}
	changes := slices.ContainsFunc(desired, func(item any) bool { return !among(item, actual) })
	for i, item := range actual {
		fields, _ := item.(manifest.Fields)
		element := elementAmong(item, elements)
		if !paired[element] && m.stays(at.item(i, fields, element), changes) {
			merged = append(merged, item)
		}
	}
	return merged
}

// elementLike returns an item's element, given that of another item of its list.
func elementLike(item manifest.Fields, other string) string {
	keys := keysOf(other)
	for name := range keys {
		keys[name] = item[name]
		if item[name] == nil {
			delete(keys, name)
		}
	}
	encoded, _ := json.Marshal(keys) // What was decoded from JSON encodes.
	return "k:" + string(encoded)
}

// stays reports whether something that we do not declare outlives the apply, and notes it if it is another's.
func (m *merger) stays(at place, besideChange bool) bool {
	if len(at.others) == 0 {
		return at.ours == nil
	}
	if at.path[0] != "status" && !slices.Contains(at.path, "metadata") && !slices.Equal(at.path, replicasPath) {
		m.added = append(m.added, Part{Change: at.change(), Trail: at.trail, ceded: m.cedes(at.path, at.managers())})
		m.Doubtful = m.Doubtful || besideChange
	}
	return true
}
