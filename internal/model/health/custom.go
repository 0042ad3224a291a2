package health

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var staleStatus = waiting("waits for its controller to see its latest generation")

// custom judges a kind that is no part of Kubernetes. Its status may have any shape, and a field of a type that the
// conventions do not give it says nothing.
func custom(object manifest.Fields) Verdict {
	verdict := byConditions(object)
	switch silent := verdict.Unreported || verdict == staleStatus; {
	case silent && manifest.Get[bool](object, "spec", "suspend"):
		return Verdict{State: Ready, Warning: "has spec.suspend set, so its controller is not waited for"}
	case verdict.Unreported && isStaticRepository(object):
		return ready
	}
	return verdict
}

// isStaticRepository: Flux's HelmRepository has a column for Ready, but one of the type oci is given no status.
func isStaticRepository(object manifest.Fields) bool {
	repository := schema.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "HelmRepository"}
	return manifest.KindOf(object).GroupKind() == repository && manifest.Text(object, "spec", "type") == "oci"
}

func byConditions(object manifest.Fields) Verdict {
	if statusIsStale(object) {
		return staleStatus
	}
	var conditions []any
	reported := false
	for _, c := range manifest.Maps(object, "status", "conditions") {
		kind, status := manifest.Text(c, "type"), statusOf(c)
		// A controller that leaves the field out is read as 0.
		observed := generationIn(c["observedGeneration"])
		decides := kind == "Ready" || kind == "Stalled" && status == "True"
		if decides && observed > 0 && observed < generationOf(object) {
			return staleStatus
		}
		reported = reported || kind == "Ready" && status == "True"
		conditions = append(conditions, manifest.Fields{
			"type": kind, "status": status, "reason": manifest.Text(c, "reason"),
			"message": manifest.Text(c, "message"),
		})
	}
	verdict := byKstatus(manifest.Fields{"status": manifest.Fields{"conditions": conditions}})
	verdict.Unreported = verdict.State == Ready && !reported
	return verdict
}

// statusOf also reads a bool, and other spellings of one.
func statusOf(condition manifest.Fields) string {
	text := manifest.Text(condition, "status")
	switch value := condition["status"]; {
	case value == true, strings.EqualFold(text, "true"):
		return "True"
	case value == false, strings.EqualFold(text, "false"):
		return "False"
	}
	return text
}

// argoRollout keeps status.observedGeneration up to date, as a string. Old versions keep a hash there.
var argoRollout = schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"}

// statusIsStale reads status.observedGeneration. A string counts only where the controller is known to keep it up to
// date, or reports readiness beside it: istiod writes one while its analysis is on, and never again once that is off.
func statusIsStale(object manifest.Fields) bool {
	switch observed := manifest.Map(object, "status")["observedGeneration"].(type) {
	case int64:
		return observed < generationOf(object)
	case string:
		status, _ := condition(object, "Ready")
		kept := status != "" || manifest.KindOf(object).GroupKind() == argoRollout
		return kept && generationIn(observed) > 0 && generationIn(observed) < generationOf(object)
	}
	return false
}

func generationOf(object manifest.Fields) int64 {
	return manifest.Get[int64](object, "metadata", "generation")
}

// generationIn returns 0 for a value that is no number, plain or quoted.
func generationIn(value any) int64 {
	number, _ := value.(int64)
	if text, quoted := value.(string); quoted {
		number, _ = strconv.ParseInt(text, 10, 64)
	}
	return number
}
