// Package drift finds out which of an object's fields others have changed, and leaves them those that are rightly
// theirs. It is pure.
package drift

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Change is one field that is not as the bundle has it.
type Change struct {
	// Field names it for people, and Pointer for an ignore rule.
	Field, Pointer string
	// Manager is who has set it. Nobody owns a field that was removed.
	Manager string
	Removed bool
	// Replacement is what the change has put in place of ours, if an apply would leave that behind.
	Replacement Trail
}

// Within reports whether a change is at another's field, or below it.
func (c Change) Within(other Change) bool {
	return strings.HasPrefix(c.Pointer+"/", other.Pointer+"/")
}

func (c Change) String() string {
	switch {
	case c.Removed:
		return c.Field + " was removed"
	case c.Manager == "":
		return c.Field + " was changed"
	}
	return c.Field + " was changed by " + c.Manager
}

// Comparison is how to read a difference between a desired and a live object.
type Comparison struct {
	// Manager is our field manager.
	Manager string
	// Applied means that the desired values have been applied before. Otherwise a field that we own differs because we
	// are about to change it, and one that is missing is new.
	Applied bool
	// Last is the form that was last applied, or nil if that is not known.
	Last manifest.Fields
	// Ignored holds JSON pointers, and Managers the writers, whose changes stay.
	Ignored, Managers []string
	// Autoscaled is asked only if the replicas differ.
	Autoscaled func() bool
}

// Compare returns the changes to put back. It adjusts desired so that applying it leaves the others in place.
func (c Comparison) Compare(desired, actual manifest.Fields) []Change {
	w := &walk{Comparison: c, ignored: parsePointers(c.Ignored), appliers: appliersOf(actual)}
	w.kind = manifest.KindOf(actual).GroupKind()
	at := owners(c.Manager, actual)
	keepKappLabels(desired, actual)
	w.keepDroppedReplicas(desired, actual, at.ours)
	w.object(at, desired, actual)
	w.replacedIn(at, sides[manifest.Fields]{c.Last, desired, actual})
	return slices.Concat(w.certain, w.suspected)
}

type walk struct {
	Comparison
	ignored  []pointer
	kind     schema.GroupKind
	appliers map[string]bool
	// certain holds fields that we have lost. suspected holds those that differ although we own them, which is the work
	// of a writer that uses our name, of a mutating webhook, or of the server's own spelling.
	certain, suspected []Change
}

func (w *walk) object(at place, desired, actual manifest.Fields) {
	for _, element := range slices.Sorted(maps.Keys(at.ours)) {
		key, isField := strings.CutPrefix(element, "f:")
		if _, declared := desired[key]; isField && !declared && actual[key] != nil {
			w.leftover(at.into(key, "."+key, element))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(desired)) {
		if value, keep := w.value(at.child(key), desired[key], actual[key]); keep {
			desired[key] = value
		} else {
			delete(desired, key)
		}
	}
}

// value returns what to apply at a place, or false to leave it out.
func (w *walk) value(at place, desired, actual any) (any, bool) {
	switch typed := desired.(type) {
	case manifest.Fields:
		if len(typed) == 0 {
			return desired, true // We set nothing in it.
		}
		if inner, isMap := actual.(manifest.Fields); !at.atomic() && (isMap || actual == nil) {
			w.object(at, typed, inner)
			return typed, len(typed) > 0 || len(at.path) == 1
		}
	case []any:
		items, _ := actual.([]any)
		if keys := at.elements("k:"); len(keys) > 0 {
			return w.list(at, typed, items, keys), true
		}
		missing := func(item any) bool { return !among(item, items) }
		if len(at.elements("v:")) > 0 && !slices.ContainsFunc(typed, missing) {
			return desired, true // A set, such as finalizers, to which others may add.
		}
	}
	return w.leaf(at, desired, actual)
}

// list pairs the items of an associative list by the keys that the field sets give.
func (w *walk) list(at place, desired, actual []any, elements []string) []any {
	kept, paired := make([]any, 0, len(desired)), map[string]bool{}
	for i, item := range desired {
		fields, _ := item.(manifest.Fields)
		element, keys := elementOf(fields, elements)
		below := at.item(i, fields, element)
		paired[element] = true
		index := slices.IndexFunc(actual, func(candidate any) bool { return keys != nil && covers(keys, candidate) })
		if index >= 0 {
			inner, _ := actual[index].(manifest.Fields)
			w.object(below, fields, inner)
		} else if !among(item, actual) {
			if _, keep := w.leaf(below, item, nil); !keep {
				continue
			}
		}
		kept = append(kept, item)
	}
	if slices.ContainsFunc(elements, func(element string) bool {
		keys := keysOf(element)
		return at.ours[element] != nil && !paired[element] && among(keys, actual) && !among(keys, desired)
	}) {
		w.leftover(at)
	}
	return kept
}

// leftover notes something that we own and do not declare: the work of a writer that uses our name, or of our own
// apply of a revision that was withdrawn before that apply was recorded.
func (w *walk) leftover(at place) {
	if w.Applied && !w.cedes(at.path, nil) {
		w.suspected = append(w.suspected, Change{Field: at.field, Pointer: pointer(at.path).String()})
	}
}

// elementOf finds an item's element. The item may leave a key to its default, as a port does its protocol.
func elementOf(item manifest.Fields, elements []string) (element string, keys manifest.Fields) {
	best := 0
	for _, candidate := range elements {
		parsed := keysOf(candidate)
		matches := 0
		for name, value := range parsed {
			otherProtocol := name == "protocol" && item[name] == nil && (value == "UDP" || value == "SCTP")
			if otherProtocol || item[name] != nil && !covers(item[name], value) {
				matches = -len(parsed)
			} else if item[name] != nil {
				matches++
			}
		}
		if matches > best {
			element, keys, best = candidate, parsed, matches
		}
	}
	return element, keys
}

func keysOf(element string) manifest.Fields {
	keys, _ := manifest.Parse([]byte(strings.TrimPrefix(element, "k:"))) // The server wrote it.
	return keys
}

func (w *walk) leaf(at place, desired, actual any) (any, bool) {
	for _, ignored := range w.ignored {
		if rest, below := ignored.below(at.path); below && actual != nil {
			desired = graft(desired, actual, rest) // The server tracks the value only as a whole.
		}
	}
	owned := at.ours != nil
	if at.matches(desired, actual) || !w.Applied && (owned || actual == nil) {
		return desired, true
	}
	if !owned && actual != nil && manifest.IsPlaceholder(w.kind, at.path, desired) {
		return nil, false // Whoever has filled it keeps it. A value that we own is ours to empty.
	}
	change := at.change()
	change.Removed = actual == nil
	switch ceded := w.cedes(at.path, at.managers()); {
	case ceded && owned: // Leaving out what only we own would delete it.
		return actual, actual != nil
	case ceded:
		return nil, false
	case owned:
		w.suspected = append(w.suspected, change)
	default:
		w.certain = append(w.certain, change)
	}
	return desired, true
}

// owners returns the root of an object, with the fields that a manager has applied told from those of the others.
func owners(manager string, actual manifest.Fields) place {
	at := place{others: map[string][]manifest.Fields{}}
	for _, entry := range manifest.Maps(actual, "metadata", "managedFields") {
		name, set := manifest.Text(entry, "manager"), manifest.Map(entry, "fieldsV1")
		if name == manager && manifest.Text(entry, "operation") == "Apply" {
			at.ours = set
		} else {
			at.others[name] = append(at.others[name], set)
		}
	}
	if at.ours == nil {
		at.ours = live.AppliedFields(actual)
	}
	return at
}

var replicasPath = []string{"spec", "replicas"}

// cedes reports whether a change of the field at path, which the managers own, is to stay.
func (w *walk) cedes(path, managers []string) bool {
	return slices.ContainsFunc(w.ignored, func(p pointer) bool { return p.covers(path) }) ||
		slices.ContainsFunc(managers, func(manager string) bool { return slices.Contains(w.Managers, manager) }) ||
		slices.Equal(path, replicasPath) && w.Autoscaled()
}

// keepDroppedReplicas: a manifest drops its replicas when it gains an autoscaler. Until that has scaled once, we are
// the only owner, and dropping the field would shrink the workload to one pod.
func (w *walk) keepDroppedReplicas(desired, actual, ours manifest.Fields) {
	spec, replicas := manifest.Map(desired, "spec"), manifest.Map(actual, "spec")["replicas"]
	if spec != nil && spec["replicas"] == nil && replicas != nil &&
		manifest.Map(ours, "f:spec", "f:replicas") != nil && w.Autoscaled() {
		spec["replicas"] = replicas
	}
}

// keepKappLabels: kapp writes its labels into selectors, which cannot change, and into pod templates, where a change
// restarts the pods. A workload that is adopted from it keeps them. A Service does not: it would lose its pods if the
// workload were ever created again.
func keepKappLabels(desired, actual manifest.Fields) {
	if !manifest.IsWorkload(manifest.IDOf(desired)) {
		return
	}
	for _, path := range [][]string{
		{"spec", "selector", "matchLabels"},
		{"spec", "template", "metadata", "labels"},
		{"spec", "jobTemplate", "spec", "template", "metadata", "labels"},
	} {
		for key, value := range manifest.Map(actual, path...) {
			if strings.HasPrefix(key, "kapp.k14s.io/") {
				manifest.EnsureMap(desired, path...)[key] = value
			}
		}
	}
}
