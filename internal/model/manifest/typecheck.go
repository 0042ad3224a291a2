package manifest

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

var builtInTypes = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(builtIns)
})

// PrepareTypes parses the built-in schemas in the background, which the first CheckTypes would otherwise wait for.
func PrepareTypes() { go builtInTypes() }

// TypeFaults is what server-side apply would hold against an object.
type TypeFaults struct {
	// Certain lists wrong types and duplicate list keys, each with its path and remedy.
	Certain []string
	// UnknownFields means that the object has fields that this build does not know. A newer cluster may know them.
	UnknownFields bool
}

// CheckTypes compares an object of a built-in kind with that kind's schema, without a cluster.
func CheckTypes(object Fields) TypeFaults {
	var faults TypeFaults
	if KindOf(object).GroupKind() == CRD {
		// client-go has no schema for CRDs, so whatever does not fit their Go type is left to the server to name.
		crd := &apiextensionsv1.CustomResourceDefinition{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object, crd, true)
		return TypeFaults{UnknownFields: err != nil}
	}
	if !builtIns.Recognizes(KindOf(object)) {
		return faults
	}
	_, err := builtInTypes().ObjectToTyped(&unstructured.Unstructured{Object: object})
	found, _ := errors.AsType[typed.ValidationErrors](err)
	for _, e := range found {
		switch {
		case strings.HasPrefix(e.ErrorMessage, "schema error"): // This build has no schema for the kind.
		case strings.Contains(e.ErrorMessage, unknownField):
			faults.UnknownFields = true
		default:
			faults.Certain = append(faults.Certain, ExplainTypeError(e.Error()))
		}
	}
	slices.Sort(faults.Certain)
	return faults
}

const unknownField = "field not declared in schema"

// typeErrorWordings cut the offending value, which may be a secret, from structured-merge-diff's messages.
var typeErrorWordings = []struct {
	pattern *regexp.Regexp
	wording string
}{
	{regexp.MustCompile(`expected string, got (?s:.*)`), "is not a string: put its value in quotes"},
	{
		regexp.MustCompile(`expected (numeric \(int or float\)|[a-z ]+), got (?s:.*)`),
		"must be of type $1: correct its value",
	},
	{regexp.MustCompile(unknownField), "unknown field: remove it, or correct its spelling or indentation"},
	{regexp.MustCompile(`(duplicate entries for key .*)`), "$1: keep one of them"},
}

// ExplainTypeError rewords a type error of server-side apply so that it has a remedy and no value.
func ExplainTypeError(message string) string {
	for _, w := range typeErrorWordings {
		message = w.pattern.ReplaceAllString(message, w.wording)
	}
	return strings.Join(strings.Fields(message), " ")
}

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
