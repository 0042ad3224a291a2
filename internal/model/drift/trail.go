package drift

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Trail leads to a field or a list item by the elements of managedFields, such as `f:ports` and `k:{"port":80}`.
type Trail []string

// removeFrom returns a value without what the trail leads to. It changes the value.
func (t Trail) removeFrom(value any) any {
	switch typed := value.(type) {
	case manifest.Fields:
		key := strings.TrimPrefix(t[0], "f:")
		if len(t) == 1 {
			delete(typed, key)
		} else if typed[key] != nil {
			typed[key] = t[1:].removeFrom(typed[key])
		}
	case []any:
		index := indexOf(typed, t[0])
		if index >= 0 && len(t) == 1 {
			return slices.Delete(typed, index, index+1)
		} else if index >= 0 {
			typed[index] = t[1:].removeFrom(typed[index])
		}
	}
	return value
}

// indexOf finds the item of an associative list that has an element's keys.
func indexOf(items []any, element string) int {
	return slices.IndexFunc(items, func(item any) bool { return elementAmong(item, []string{element}) != "" })
}

func elementAmong(item any, elements []string) string {
	fields, _ := item.(manifest.Fields)
	element, _ := elementOf(fields, elements)
	return element
}

// itemOf returns the item that indexOf finds, or nil.
func itemOf(items []any, element string) manifest.Fields {
	index := indexOf(items, element)
	if index < 0 {
		return nil
	}
	item, _ := items[index].(manifest.Fields)
	return item
}
