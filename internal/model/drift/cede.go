package drift

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var replicasPath = []string{"spec", "replicas"}

// cedes reports whether a change of the field at path, which the managers own, is to stay.
func (w *walk) cedes(path, managers []string) bool {
	return slices.ContainsFunc(w.ignored, func(p pointer) bool { return p.covers(path) }) ||
		slices.ContainsFunc(managers, func(manager string) bool { return slices.Contains(w.Managers, manager) }) ||
		slices.Equal(path, replicasPath) && w.Autoscaled()
}

// keepDroppedReplicas: a manifest drops its replicas when it gains an autoscaler. Until that has scaled once, we are
// the only owner, and dropping the field would shrink the workload to one pod.
func (w *walk) keepDroppedReplicas(desired, actual, ours manifest.Fields) {
	spec, replicas := manifest.Map(desired, "spec"), manifest.Map(actual, "spec")["replicas"]
	if spec != nil && spec["replicas"] == nil && replicas != nil &&
		manifest.Map(ours, "f:spec", "f:replicas") != nil && w.Autoscaled() {
		spec["replicas"] = replicas
	}
}

// keepKappLabels: kapp writes its labels into selectors, which cannot change, and into pod templates, where a change
// restarts the pods. A workload that is adopted from it keeps them. A Service does not: it would lose its pods if the
// workload were ever created again.
func keepKappLabels(desired, actual manifest.Fields) {
	if !manifest.IsWorkload(manifest.IDOf(desired)) {
		return
	}
	for _, path := range [][]string{
		{"spec", "selector", "matchLabels"},
		{"spec", "template", "metadata", "labels"},
		{"spec", "jobTemplate", "spec", "template", "metadata", "labels"},
	} {
		for key, value := range manifest.Map(actual, path...) {
			if strings.HasPrefix(key, "kapp.k14s.io/") {
				manifest.EnsureMap(desired, path...)[key] = value
			}
		}
	}
}
