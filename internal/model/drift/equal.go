package drift

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// covers reports whether actual is desired as the server stores it: with defaults added, zero values left out, and
// quantities respelled.
func covers(desired, actual any) bool {
	switch desired := desired.(type) {
	case nil:
		return true
	case manifest.Fields:
		fields, _ := actual.(manifest.Fields)
		for key, value := range desired {
			if !covers(value, fields[key]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := actual.([]any)
		for i := range min(len(desired), len(items)) {
			if !covers(desired[i], items[i]) {
				return false
			}
		}
		return len(desired) == len(items)
	}
	if actual == nil {
		return reflect.ValueOf(desired).IsZero()
	}
	return desired == actual || respelled(desired, actual)
}

// exceeds reports whether actual has a value, at any depth, where desired has none.
func exceeds(actual, desired any) bool {
	if desired == nil {
		return actual != nil
	}
	switch actual := actual.(type) {
	case manifest.Fields:
		fields, _ := desired.(manifest.Fields)
		for key, value := range actual {
			if exceeds(value, fields[key]) {
				return true
			}
		}
	case []any:
		items, _ := desired.([]any)
		for i, item := range actual {
			if i >= len(items) || exceeds(item, items[i]) {
				return true
			}
		}
	}
	return false
}

// plainQuantity leaves out long exponents, which take minutes to parse.
var plainQuantity = regexp.MustCompile(`^[-+]?[0-9.]{1,24}([a-zA-Z]{0,2}|[eE][-+]?[0-9]{1,2})$`)

// respelled takes only the server's own spelling of a quantity for equal, so that "1.10" and "1.1" stay two versions.
func respelled(desired, actual any) bool {
	text := fmt.Sprint(desired)
	if !plainQuantity.MatchString(text) {
		return false
	}
	quantity, err := resource.ParseQuantity(text)
	return err == nil && quantity.String() == fmt.Sprint(actual)
}

func among(desired any, items []any) bool {
	return slices.ContainsFunc(items, func(item any) bool { return covers(desired, item) })
}

// Differing returns the keys of desired whose values actual does not have, in order.
func Differing(desired, actual manifest.Fields) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(desired)), func(key string) bool {
		return covers(desired[key], actual[key])
	})
}
