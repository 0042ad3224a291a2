package gitops

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// field is a place in an object's spec. Reading its value marks it as carried over.
type field struct {
	value any
	path  string
	read  map[string]bool
}

func specOf(object manifest.Fields) field {
	return field{value: object["spec"], path: "spec", read: map[string]bool{}}
}

func (f field) at(keys ...string) field {
	for _, key := range keys {
		mapping, _ := f.value.(manifest.Fields)
		f.value, f.path = mapping[key], f.path+"."+key
	}
	return f
}

func (f field) isSet() bool { return f.value != nil }

// take returns a value that has the type. One of another type stays unread.
func take[T any](f field) T {
	value, ok := f.value.(T)
	if ok {
		f.read[f.path] = true
	}
	return value
}

func (f field) text() string { return take[string](f) }

func (f field) flag() bool { return take[bool](f) }

// whole marks all that is in a mapping.
func (f field) whole() manifest.Fields { return take[manifest.Fields](f) }

// is marks the field only if it has one of the values.
func (f field) is(values ...any) bool {
	found := slices.ContainsFunc(values, func(value any) bool { return value == f.value })
	if found {
		f.read[f.path] = true
	}
	return found
}

// skip marks a field that has been dealt with in another way.
func (f field) skip() { f.read[f.path] = true }

func (f field) duration() time.Duration {
	text, _ := f.value.(string)
	duration, err := time.ParseDuration(text)
	if err == nil {
		f.skip()
	}
	return duration
}

func (f field) items() (items []field) {
	list, _ := f.value.([]any)
	for i, item := range list {
		items = append(items, field{value: item, path: fmt.Sprintf("%s[%d]", f.path, i), read: f.read})
	}
	return items
}

func (f field) texts() (texts []string) {
	for _, item := range f.items() {
		texts = append(texts, item.text())
	}
	return texts
}

// unread returns the paths of the values that have not been marked.
func (f field) unread() (paths []string) {
	if f.read[f.path] {
		return nil
	}
	switch value := f.value.(type) {
	case nil:
	case manifest.Fields:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			paths = append(paths, f.at(key).unread()...)
		}
	case []any:
		for _, item := range f.items() {
			paths = append(paths, item.unread()...)
		}
	default:
		paths = []string{f.path}
	}
	return paths
}

// difference is a field that changes nothing about what is installed, and what a bundle does in its place.
type difference struct {
	path    *regexp.Regexp
	instead string
}

func differs(path, instead string) difference {
	return difference{regexp.MustCompile(`^spec\.(?:` + path + `)\b`), instead}
}

// listUnread reports the fields that the translation has not read. Only the known differences are not gaps.
func (n *node) listUnread(of string, spec field, known []difference) {
	var unknown []string
	for _, path := range spec.unread() {
		at := slices.IndexFunc(known, func(d difference) bool { return d.path.MatchString(path) })
		if at < 0 {
			unknown = append(unknown, path)
			continue
		}
		n.note("%s%s is not carried over: %s", known[at].path.FindString(path), of, known[at].instead)
	}
	if len(unknown) > 0 {
		n.gap("not carried over%s: %s", of, strings.Join(unknown, ", "))
	}
}
