package manifest

import (
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// printsReady reports whether a CRD's version has a printer column for the Ready condition. A JSONPath has many
// spellings, so it is tried as the API server would: it must find that condition, and no other in its place.
func printsReady(version Fields) bool {
	return slices.ContainsFunc(Maps(version, "additionalPrinterColumns"), func(column Fields) bool {
		path := Text(column, "jsonPath")
		return strings.Contains(path, "Ready") && findsCondition(path, "Ready") && !findsCondition(path, "Other")
	})
}

func findsCondition(path, conditionType string) bool {
	query := jsonpath.New("column").AllowMissingKeys(true)
	if query.Parse("{"+path+"}") != nil {
		return false
	}
	condition := Fields{"type": conditionType, "status": "True", "reason": "Reason", "message": "message"}
	results, err := query.FindResults(Fields{"status": Fields{"conditions": []any{condition}}})
	return err == nil && len(results) > 0 && len(results[0]) > 0
}
