package manifest

import (
	"errors"
	"regexp"
	"slices"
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
