package random

import (
	"reflect"
	"strings"
)

// Helm is built with spf13/cast 1.7, to which a text such as "1.5" is no integer, and so 0. sigstore-go needs a later
// one, which makes it 1. These are the functions of templates that would differ.
func init() {
	for _, name := range strings.Fields("int int64 add1 add sub div mod mul biggest max min") {
		original := reflect.ValueOf(functions[name])
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			var converted []reflect.Value
			for _, argument := range arguments {
				values := []any{argument.Interface()}
				if argument.Kind() == reflect.Slice { // The variadic ones: all others have the type any.
					values = argument.Interface().([]any)
				}
				for _, value := range values {
					converted = append(converted, reflect.ValueOf(new(withoutFraction(value))).Elem())
				}
			}
			return original.Call(converted)
		}).Interface()
	}
}

// withoutFraction drops a fraction of zeros from a text, and makes 0 of a text with any other.
func withoutFraction(value any) any {
	text, _ := value.(string)
	whole, fraction, found := strings.Cut(text, ".")
	switch {
	case !found:
		return value
	case fraction != "" && strings.Trim(fraction, "0") == "":
		return whole
	}
	return 0
}
