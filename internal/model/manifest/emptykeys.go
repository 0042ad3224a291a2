package manifest

import (
	"reflect"

	jsonfields "k8s.io/apimachinery/third_party/forked/golang/json"
)

// keepEmptyKeys turns each null in a map of strings into an empty string, as the API server does for Helm. A template
// that leaves a value unquoted writes an empty one so, and a Pod that refers to the key does not start without it.
func keepEmptyKeys(object Fields, _ Context) error {
	fillNulls(Map(object, "metadata", "labels"))
	fillNulls(Map(object, "metadata", "annotations"))
	if !HasNulls(object) {
		return nil
	}
	typed, unknown := builtIns.New(KindOf(object))
	if unknown == nil { // In a custom resource, the API server drops them.
		fillTextMaps(object, reflect.TypeOf(typed))
	}
	return nil
}

// fillTextMaps walks a value beside the Go type that the API server decodes it into.
func fillTextMaps(value any, goType reflect.Type) {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	fields, _ := value.(Fields)
	items, _ := value.([]any)
	switch kind := goType.Kind(); {
	case kind == reflect.Map && isText(goType.Elem()):
		fillNulls(fields)
	case kind == reflect.Slice:
		for _, item := range items {
			fillTextMaps(item, goType.Elem())
		}
	case kind == reflect.Struct:
		for key, child := range fields {
			childType, _, _, err := jsonfields.LookupPatchMetadataForStruct(goType, key)
			if err == nil {
				fillTextMaps(child, childType)
			}
		}
	}
}

// isText is false for a quantity, whose null would be a limit of 0.
func isText(goType reflect.Type) bool {
	return goType.Kind() == reflect.String || goType == reflect.TypeFor[[]byte]()
}

func fillNulls(entries Fields) {
	for key, value := range entries {
		if value == nil {
			entries[key] = ""
		}
	}
}
