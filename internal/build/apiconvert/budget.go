package apiconvert

import "github.com/platformbundle/operator/internal/model/manifest"

// noPodLabel is the label that Kubernetes' own conversion requires in order to select no pod.
const noPodLabel = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match"

// keepEmptySelectorEmpty keeps an empty selector selecting no pod. In policy/v1 it would select all of a namespace,
// and could block every drain.
func keepEmptySelectorEmpty(c *conversion) {
	selector := manifest.Map(c.spec(), "selector")
	if len(manifest.Map(selector, "matchLabels")) == 0 {
		fill(selector, []any{manifest.Fields{"key": noPodLabel, "operator": "Exists"}}, "matchExpressions")
	}
}
