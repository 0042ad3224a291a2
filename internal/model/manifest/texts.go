package manifest

import (
	"fmt"
	"iter"
	"slices"
)

// Texts yields every string and number in some fields, as text and in no order.
func Texts(fields Fields) iter.Seq[string] {
	return func(yield func(string) bool) {
		HasLeaf(fields, func(leaf any) bool {
			return leaf != nil && leaf != true && leaf != false && !yield(fmt.Sprint(leaf))
		})
	}
}

// HasLeaf reports whether a decoded value holds a scalar or a null that matches. It visits them in no order.
func HasLeaf(value any, matches func(leaf any) bool) bool {
	switch value := value.(type) {
	case Fields:
		for _, child := range value {
			if HasLeaf(child, matches) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return HasLeaf(item, matches) })
	}
	return matches(value)
}

// Leaves yields all that HasLeaf visits.
func Leaves(value any) iter.Seq[any] {
	return func(yield func(any) bool) { HasLeaf(value, func(leaf any) bool { return !yield(leaf) }) }
}
