package health

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const oldPods = "has Pods of an older form, which its update strategy OnDelete keeps until you delete them"

// observed reports whether a workload's controller has written a status for its present spec.
func observed(object manifest.Fields) bool {
	return count(object, "observedGeneration") >= generationOf(object)
}

func count(object manifest.Fields, field string) int64 {
	return manifest.Get[int64](object, "status", field)
}

func onDelete(object manifest.Fields) bool { return manifest.StrategyOf(object).Type == "OnDelete" }

func tooFew(what string, have, want int64) Verdict {
	return waiting(fmt.Sprintf("is not ready (%s: %d/%d)", what, have, want))
}

// withOldPods tells of Pods that Kubernetes will not replace, whatever the verdict.
func withOldPods(verdict Verdict, old bool) Verdict {
	switch {
	case old && verdict.State == Ready:
		verdict.Warning = oldPods
	case old:
		verdict.Detail += ", and " + oldPods
	}
	return verdict
}

// daemonSet corrects kstatus, which waits for every node, and for updates that OnDelete never makes. Unlike Helm, it
// lets Pods be unavailable only once a new one is seen to work.
func daemonSet(object manifest.Fields) Verdict {
	if !observed(object) {
		return staleStatus
	}
	desired, updated := count(object, "desiredNumberScheduled"), count(object, "updatedNumberScheduled")
	available := count(object, "numberAvailable")
	if updated < desired && !onDelete(object) {
		return tooFew("Updated", updated, desired)
	}
	unavailable, verdict := desired-available, ready
	newOnesMayAllFail := updated > 0 && updated <= unavailable
	if unavailable > 0 && (available == 0 || newOnesMayAllFail || unavailable > maxUnavailable(object, desired)) {
		verdict = tooFew("Available", available, desired)
	}
	return withOldPods(verdict, updated < count(object, "currentNumberScheduled"))
}

// maxUnavailable has Kubernetes' default, 1, for a strategy that has no such field.
func maxUnavailable(daemonSet manifest.Fields, desired int64) int64 {
	switch limit := manifest.Map(daemonSet, "spec", "updateStrategy", "rollingUpdate")["maxUnavailable"].(type) {
	case int64:
		return limit
	case string:
		// The API server has checked that it is a percentage.
		scaled, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.FromString(limit)), int(desired), true)
		return int64(scaled)
	}
	return 1
}

// statefulSet corrects kstatus, which under OnDelete does not look at the Pods at all.
func statefulSet(object manifest.Fields) Verdict {
	switch {
	case !onDelete(object):
		return byKstatus(object)
	case !observed(object):
		return staleStatus
	}
	verdict := ready
	if have, want := count(object, "readyReplicas"), manifest.Get[int64](object, "spec", "replicas"); have < want {
		verdict = tooFew("Ready", have, want)
	}
	return withOldPods(verdict, count(object, "updatedReplicas") < count(object, "replicas"))
}

// deployment corrects kstatus, which waits for a paused rollout. One that is created paused gets no Pods at all.
func deployment(object manifest.Fields) Verdict {
	verdict := byKstatus(object)
	if verdict.State != Waiting || !manifest.Get[bool](object, "spec", "paused") || !observed(object) {
		return verdict
	}
	status, _ := condition(object, "Available")
	available, want := count(object, "availableReplicas"), manifest.Get[int64](object, "spec", "replicas")
	if count(object, "replicas") > 0 && available < want && (status != "True" || available == 0) {
		return tooFew("Available", available, want)
	}
	return Verdict{State: Ready, Warning: "has spec.paused set, so its Pods are not created or updated"}
}

// pod corrects kstatus, which calls a Pod that has failed ready.
func pod(object manifest.Fields) Verdict {
	if ending, cause := EndingOf(object); ending == JobFailed {
		return Verdict{State: Failed, Detail: withCause("has failed", cause) + "; fix the cause and delete the Pod"}
	}
	return byKstatus(object)
}

// claim names the class of a claim for which no volume and no node has been chosen yet.
func claim(object manifest.Fields) Verdict {
	verdict := byKstatus(object)
	node := manifest.Text(object, "metadata", "annotations", "volume.kubernetes.io/selected-node")
	if manifest.Text(object, "status", "phase") == "Pending" && node+manifest.Text(object, "spec", "volumeName") == "" {
		verdict.StorageClass = manifest.Text(object, "spec", "storageClassName")
	}
	return verdict
}
