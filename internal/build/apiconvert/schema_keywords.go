package apiconvert

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

var knownKeywords = func() sets.Set[string] {
	known := sets.New[string]()
	for field := range reflect.TypeFor[apiextensionsv1.JSONSchemaProps]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known.Insert(name)
	}
	return known
}()

// dropUnknownKeywords removes what old servers passed over. Schemas written by hand are full of it: keywords of later
// JSON Schema drafts, and properties that are indented one level too little.
func dropUnknownKeywords(n node) {
	for _, keyword := range sortedKeys(n.keywords) {
		switch {
		case n.keywords[keyword] == nil, keyword == "$schema", keyword == "id":
			delete(n.keywords, keyword)
		case !knownKeywords.Has(keyword):
			delete(n.keywords, keyword)
			n.conversion.differs("%s drops %q, which is no keyword and never had an effect", n.place(), keyword)
		}
	}
}

// unsupportedKeywords tells, for each keyword that v1 can refuse, whether it refuses a value.
var unsupportedKeywords = map[string]func(value any) bool{
	"$ref":              always,
	"additionalItems":   always,
	"definitions":       always,
	"dependencies":      always,
	"items":             isTuple,
	"pattern":           isForeignPattern,
	"patternProperties": always,
	"type":              isUnknownType,
	"uniqueItems":       func(value any) bool { return value == true },
}

func dropUnsupportedKeywords(n node) {
	for _, keyword := range sortedKeys(n.keywords) {
		if isUnsupported(keyword, n.keywords[keyword]) {
			n.lose(keyword)
		}
	}
}

func isUnsupported(keyword string, value any) bool {
	refuses := unsupportedKeywords[keyword]
	return refuses != nil && refuses(value)
}

func always(any) bool { return true }

func isTuple(value any) bool {
	_, isList := value.([]any)
	return isList
}

// isForeignPattern finds expressions that Go cannot compile, such as those that look ahead.
func isForeignPattern(value any) bool {
	pattern, _ := value.(string)
	_, err := regexp.Compile(pattern)
	return err != nil
}

func isUnknownType(value any) bool {
	name, isText := value.(string)
	return isText && !slices.Contains([]string{"", "array", "boolean", "integer", "number", "object", "string"}, name)
}
