package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// An edit can take away what we applied and leave something in its place that managedFields show as a mere addition.
// To apply ours again would keep both. The functions here find such edits by the form that was last applied.

// sides holds one place's value as it was last applied, as it is to be applied, and as it is.
type sides[T any] struct{ last, desired, actual T }

func (w *walk) replacedIn(at place, s sides[manifest.Fields]) {
	w.switchedType(at, s)
	for _, key := range slices.Sorted(maps.Keys(s.last)) {
		below := at.child(key)
		switch last := s.last[key].(type) {
		case manifest.Fields:
			if len(last) == 0 && s.actual[key] == nil {
				w.switchedMarker(at, below, s)
			} else if key != "metadata" && !below.atomic() {
				desired, actual := manifest.Map(s.desired, key), manifest.Map(s.actual, key)
				w.replacedIn(below, sides[manifest.Fields]{last, desired, actual})
			}
		case []any:
			desired, actual := manifest.Get[[]any](s.desired, key), manifest.Get[[]any](s.actual, key)
			if kept := w.replacedItems(below, sides[[]any]{last, desired, actual}); len(kept) < len(desired) {
				s.desired[key] = kept
			}
		}
	}
}

// switchedType: the parameters of a type are in the field of its name, such as externalName, and go when it does.
func (w *walk) switchedType(at place, s sides[manifest.Fields]) {
	actual := manifest.Text(s.actual, "type")
	if actual == "" || s.last["type"] == nil || s.last["type"] == actual ||
		s.desired["type"] == nil || s.desired["type"] == actual {
		return
	}
	key := strings.ToLower(actual[:1]) + actual[1:]
	below := at.child(key)
	if s.desired[key] == nil && below.foreign() && !w.cedes(below.path, below.managers()) {
		change := below.change()
		change.Replacement = below.trail
		w.certain = append(w.certain, change)
	}
}

// switchedMarker: an empty map such as `emptyDir: {}` sets nothing, and yet picks one of several exclusive fields.
func (w *walk) switchedMarker(parent, marker place, s sides[manifest.Fields]) {
	if !w.Applied || marker.ours != nil || w.cedes(marker.path, nil) {
		return
	}
	for key := range s.actual {
		other := parent.child(key)
		if s.last[key] == nil && manifest.Map(s.actual, key) != nil && other.foreign() {
			change := marker.change()
			change.Removed = true
			w.certain = append(w.certain, change)
			return
		}
	}
}

// replacedItems finds the items of an associative list whose key was edited, and returns those to apply.
func (w *walk) replacedItems(at place, s sides[[]any]) []any {
	elements := at.elements("k:")
	// An apply cannot take away another manager's item, so what it brings is an addition.
	strangers := slices.DeleteFunc(slices.Clone(elements), func(element string) bool {
		below := at.into("", "", element)
		applied := slices.ContainsFunc(below.managers(), func(manager string) bool { return w.appliers[manager] })
		return !below.foreign() || applied || indexOf(s.last, element) >= 0 || indexOf(s.desired, element) >= 0
	})
	for i, item := range s.last {
		last, _ := item.(manifest.Fields)
		element := elementAmong(item, elements)
		if actual := itemOf(s.actual, element); actual != nil {
			desired := itemOf(s.desired, element)
			w.replacedIn(at.item(i, last, element), sides[manifest.Fields]{last, desired, actual})
			continue
		}
		found := slices.IndexFunc(strangers, func(element string) bool {
			return alike(last, itemOf(s.actual, element), keysOf(element))
		})
		if found >= 0 {
			s.desired = w.changedKey(at.item(i, last, strangers[found]), last, s.desired)
			strangers = slices.Delete(strangers, found, found+1)
		}
	}
	return s.desired
}

// changedKey takes the stranger at a place for the item that was last applied, and returns the items to apply.
func (w *walk) changedKey(at place, last manifest.Fields, desired []any) []any {
	keys := keysOf(at.trail[len(at.trail)-1])
	names := slices.Sorted(maps.Keys(keys))
	changed := names[max(slices.IndexFunc(names, func(name string) bool { return last[name] != keys[name] }), 0)]
	w.certain = slices.DeleteFunc(w.certain, func(c Change) bool { return c.Removed && c.Field == at.field })
	key := at.child(changed)
	if !w.cedes(key.path, at.managers()) {
		change := key.change()
		change.Manager, change.Replacement = at.managers()[0], at.trail
		w.certain = append(w.certain, change)
		return desired
	}
	return slices.DeleteFunc(desired, func(item any) bool {
		fields, _ := item.(manifest.Fields)
		return !slices.ContainsFunc(names, func(name string) bool { return fields[name] != last[name] })
	})
}

// defaultedInItems are the fields that the server adds to ports and containers.
var defaultedInItems = []string{
	"targetPort", "nodePort", "imagePullPolicy", "resources", "terminationMessagePath", "terminationMessagePolicy",
}

// alike reports whether a live item is the given one in all but its keys. With fewer than two other fields to go by,
// it may have nothing more than the server's defaults.
func alike(item, actual, keys manifest.Fields) bool {
	rest := maps.Clone(item)
	maps.DeleteFunc(rest, func(name string, _ any) bool { return keys[name] != nil })
	more := slices.ContainsFunc(slices.Collect(maps.Keys(actual)), func(name string) bool {
		return item[name] == nil && keys[name] == nil && !slices.Contains(defaultedInItems, name)
	})
	return item != nil && actual != nil && covers(rest, actual) && (len(rest) > 1 || !more)
}

// Replacements returns what the changes have put in place of our own fields.
func Replacements(changes []Change) []Trail {
	var trails []Trail
	for _, change := range changes {
		if change.Replacement != nil {
			trails = append(trails, change.Replacement)
		}
	}
	return trails
}

// appliersOf returns the managers that use server-side apply.
func appliersOf(actual manifest.Fields) map[string]bool {
	appliers := map[string]bool{}
	for _, entry := range manifest.Maps(actual, "metadata", "managedFields") {
		if manifest.Text(entry, "operation") == "Apply" {
			appliers[manifest.Text(entry, "manager")] = true
		}
	}
	return appliers
}
