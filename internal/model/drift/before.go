package drift

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Before returns the part of a live object that applying desired as manager concerns, so that the two can be compared
// line by line: the fields that desired has, and those that the apply removes. What the server has only defaulted or
// respelled is given as it was written. previous is the manifest that the object was last written from, or nil.
func Before(manager string, desired, previous, actual manifest.Fields) manifest.Fields {
	at := owners(manager, actual)
	return view{adopting: at.ours == nil}.object(at, desired, previous, actual)
}

// BeforeAtMost is Before for an object whose last manifest is not known. In a value that is owned whole, a key that the
// apply removes then looks like one that the server has defaulted, so both are shown.
func BeforeAtMost(manager string, desired, actual manifest.Fields) manifest.Fields {
	at := owners(manager, actual)
	return view{adopting: at.ours == nil, atMost: true}.object(at, desired, nil, actual)
}

// view cuts a live object down. Where the manager owns nothing yet, previous says what it is about to inherit.
type view struct{ adopting, atMost bool }

// removes reports whether a value that is no longer declared goes.
func (v view) removes(at place, previous any) bool {
	if v.adopting {
		return previous != nil
	}
	return at.ours != nil && (len(at.others) == 0 || len(at.ours) > 0)
}

func (v view) object(at place, desired, previous, actual manifest.Fields) manifest.Fields {
	shown := manifest.Fields{}
	for key, value := range desired {
		below := at.child(key)
		inherited := v.adopting && previous[key] != nil && covers(previous[key], nil) && covers(value, nil)
		if actual[key] == nil && (inherited || below.matches(value, nil)) {
			shown[key] = value // The server leaves out what is empty.
		}
	}
	for key, value := range actual {
		below := at.child(key)
		if wanted, declared := desired[key]; declared {
			shown[key] = v.value(below, wanted, previous[key], value)
		} else if v.removes(below, previous[key]) {
			if part := v.value(below, nil, previous[key], value); !hollow(part) {
				shown[key] = part
			}
		}
	}
	return shown
}

func hollow(value any) bool {
	fields, isMap := value.(manifest.Fields)
	items, isList := value.([]any)
	return isMap && len(fields) == 0 || isList && len(items) == 0
}

// labelSets are owned whole and get no defaults, so a key more in one is a difference.
var labelSets = []string{"selector", "nodeSelector"}

func (v view) value(at place, desired, previous, actual any) any {
	wanted, isMap := desired.(manifest.Fields)
	switch typed := actual.(type) {
	case manifest.Fields:
		if old, _ := previous.(manifest.Fields); !at.atomic() || isMap && len(wanted)+len(old) == 0 && at.ours != nil {
			return v.object(at, wanted, old, typed)
		}
	case []any:
		if elements := at.elements("k:"); len(elements) > 0 {
			items, _ := desired.([]any)
			old, _ := previous.([]any)
			return v.list(at, items, old, typed, elements)
		}
	}
	intact := v.adopting || at.ours != nil || len(at.others) == 0
	switch {
	case slices.Contains(labelSets, at.path[len(at.path)-1]) && !covers(actual, desired),
		v.atMost && at.ours != nil && exceeds(actual, desired):
		return actual
	case previous != nil && intact && covers(previous, actual) &&
		(!covers(previous, desired) || !covers(desired, previous)):
		if desired != nil && covers(desired, actual) && covers(previous, desired) {
			return desired // It only spells out a default.
		}
		return previous
	case desired != nil && covers(desired, actual) && (intact || covers(actual, desired)):
		return desired
	}
	return actual
}

// list keeps the live order, as an associative list's order may carry meaning.
func (v view) list(at place, desired, previous, actual []any, elements []string) []any {
	byElement := func(items []any) map[string]manifest.Fields {
		found := map[string]manifest.Fields{}
		for _, item := range items {
			fields, _ := item.(manifest.Fields)
			if element, _ := elementOf(fields, elements); element != "" {
				found[element] = fields
			}
		}
		return found
	}
	wanted, old := byElement(desired), byElement(previous)
	shown := []any{}
	for i, item := range actual {
		fields, _ := item.(manifest.Fields)
		element, _ := elementOf(fields, elements)
		below := at.item(i, fields, element)
		if wanted[element] != nil || below.ours != nil || v.adopting && old[element] != nil {
			shown = append(shown, v.object(below, wanted[element], old[element], fields))
		}
	}
	return shown
}

// Inherited cuts an installer's manifest down to what an adoption gives to manager. adopted is the live object once
// its fields are handed over.
func Inherited(manager string, installed, adopted manifest.Fields) manifest.Fields {
	return inheritedIn(owners(manager, adopted), installed)
}

func inheritedIn(at place, installed manifest.Fields) manifest.Fields {
	inherited := maps.Clone(installed)
	for key, value := range installed {
		below := at.child(key)
		inner, isMap := value.(manifest.Fields)
		items, isList := value.([]any)
		switch elements := below.elements("k:"); {
		case below.foreign():
			delete(inherited, key)
		case isMap:
			inherited[key] = inheritedIn(below, inner)
		case isList && len(elements) > 0:
			kept := make([]any, len(items))
			for i, item := range items {
				fields, _ := item.(manifest.Fields)
				kept[i] = inheritedIn(below.into("", "", elementAmong(item, elements)), fields)
			}
			inherited[key] = kept
		}
	}
	return inherited
}
