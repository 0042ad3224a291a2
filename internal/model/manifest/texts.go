package manifest

import (
	"fmt"
	"iter"
)

// Texts yields every string and number in some fields, as text and in no order.
func Texts(fields Fields) iter.Seq[string] {
	return func(yield func(string) bool) { yieldTexts(fields, yield) }
}

func yieldTexts(value any, yield func(string) bool) bool {
	switch value := value.(type) {
	case string:
		return yield(value)
	case int64, float64:
		return yield(fmt.Sprint(value))
	case Fields:
		for _, child := range value {
			if !yieldTexts(child, yield) {
				return false
			}
		}
	case []any:
		for _, child := range value {
			if !yieldTexts(child, yield) {
				return false
			}
		}
	}
	return true
}
