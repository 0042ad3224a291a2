package manifest

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// UnknownFields returns the paths, such as spec.ports[0].title, of the fields of an object that its built-in kind does
// not have in this build. It returns none for any other kind.
func UnknownFields(object Fields) []string {
	typed, err := NewTyped(KindOf(object))
	if err != nil {
		return nil
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object, typed, true)
	strict, found := runtime.AsStrictDecodingError(err)
	if !found {
		return nil
	}
	var paths []string
	for _, err := range strict.Errors() {
		paths = append(paths, strings.Trim(strings.TrimPrefix(err.Error(), "unknown field "), `"`))
	}
	return paths
}

// Field is one key of a map in an object.
type Field struct {
	// Path leads to it from the object's root, with [*] for the index of any list.
	Path string
	Key  string

	parent Fields
}

// Remove takes the field out of its object.
func (f Field) Remove() { delete(f.parent, f.Key) }

// FieldsAt finds the fields with the given paths that normalising would keep, in order. A path alone cannot be
// followed, as a key may have dots.
func FieldsAt(object Fields, paths []string) []Field {
	var found []Field
	var visit func(value any, exact, general string)
	visit = func(value any, exact, general string) {
		if !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix("."+path, exact) }) {
			return
		}
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				visit(item, exact+"["+strconv.Itoa(i)+"]", general+"[*]")
			}
		case Fields:
			for key, child := range value {
				switch path := exact + "." + key; {
				case child == nil, path == ".status":
				case slices.Contains(paths, path[1:]):
					found = append(found, Field{Path: (general + "." + key)[1:], Key: key, parent: value})
				default:
					visit(child, path, general+"."+key)
				}
			}
		}
	}
	visit(object, "", "")
	slices.SortFunc(found, func(a, b Field) int { return strings.Compare(a.Path, b.Path) })
	return found
}
