package random

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"time"
)

// Helm is built with spf13/cast 1.7. sigstore-go needs a later one, which finds numbers in more values, and go install
// refuses a module that replaces it. These are all the functions of templates that call it.
func init() {
	for _, name := range strings.Fields("int int64 add1 add sub div mod mul biggest max min slice mustSlice") {
		convertArguments(name, func(value any) any { return withoutFraction(withoutNamedType(value)) })
	}
	for _, name := range strings.Fields("float64 add1f addf subf divf mulf maxf minf ceil floor round") {
		convertArguments(name, withoutNamedType)
	}
}

// convertArguments has a function get each of its arguments of the type any through convert.
func convertArguments(name string, convert func(any) any) {
	original := reflect.ValueOf(functions[name])
	invoke := original.Call
	if original.Type().IsVariadic() {
		invoke = original.CallSlice
	}
	functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		for i, argument := range arguments {
			if argument.Kind() == reflect.Interface {
				arguments[i] = reflect.ValueOf(new(convert(argument.Interface()))).Elem()
				continue
			}
			variadic, _ := argument.Interface().([]any)
			for j, value := range variadic {
				variadic[j] = convert(value)
			}
		}
		return invoke(arguments)
	}).Interface()
}

// withoutNamedType makes 0 of a number or text that has a type of its own, as a duration does.
func withoutNamedType(value any) any {
	switch value := value.(type) {
	case nil, time.Month, time.Weekday:
		return value
	case json.Number:
		return string(value)
	}
	t := reflect.TypeOf(value)
	if t.PkgPath() != "" && (t.Kind() <= reflect.Float64 || t.Kind() == reflect.String) {
		return 0
	}
	return value
}

var zeroFraction = regexp.MustCompile(`\.0+\.*$`)

// withoutFraction drops a fraction of zeros from a text, and makes 0 of a text with any other.
func withoutFraction(value any) any {
	text, _ := value.(string)
	if !strings.Contains(text, ".") {
		return value
	}
	if text = zeroFraction.ReplaceAllString(text, ""); strings.Contains(text, ".") {
		return 0
	}
	return text
}
