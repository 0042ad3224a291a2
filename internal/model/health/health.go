// Package health judges whether a live object is ready: kstatus, corrected where it is wrong for an installer.
package health

import (
	"cmp"
	"strings"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// State is how an object is doing.
type State int

// The states of an object.
const (
	Waiting State = iota
	Ready
	// Failed objects are not expected to recover without help.
	Failed
)

// Verdict is an object's state and, unless it is ready, the reason.
type Verdict struct {
	State  State
	Detail string
	// Warning completes a sentence about a ready object that may not be as its spec has it.
	Warning string
	// Unreported marks a custom resource that is ready only in that it says nothing else.
	Unreported bool
	// StorageClass is set for a pending claim that, if its class says so, only waits for a Pod to use it.
	StorageClass string
}

var ready = Verdict{State: Ready}

func waiting(detail string) Verdict { return Verdict{State: Waiting, Detail: detail} }

var corrections = map[schema.GroupKind]func(manifest.Fields) Verdict{
	manifest.Job:        job,
	manifest.APIService: apiService,
	manifest.CRD:        crd,

	manifest.BarePod:                     pod,
	manifest.VolumeClaim:                 claim,
	{Group: "apps", Kind: "DaemonSet"}:   daemonSet,
	{Group: "apps", Kind: "Deployment"}:  deployment,
	{Group: "apps", Kind: "StatefulSet"}: statefulSet,
}

// Of judges an object.
func Of(object manifest.Fields) Verdict {
	if manifest.Text(object, "metadata", "deletionTimestamp") != "" {
		return terminating(object)
	}
	kind := manifest.KindOf(object).GroupKind()
	if judge := corrections[kind]; judge != nil {
		return judge(object)
	}
	if !manifest.BuiltIn(kind.Group) {
		return custom(object)
	}
	return byKstatus(object)
}

func byKstatus(object manifest.Fields) Verdict {
	result, err := status.Compute(&unstructured.Unstructured{Object: object})
	switch {
	case err != nil:
		return waiting("has a status that cannot be read: " + err.Error())
	case result.Status == status.CurrentStatus:
		return ready
	case result.Status == status.FailedStatus:
		return Verdict{State: Failed, Detail: "has failed: " + result.Message}
	}
	return waiting(withCause("is not ready", result.Message))
}

// terminating comes before all else, as a CRD stays Established while it is deleted.
func terminating(object manifest.Fields) Verdict {
	var causes []string
	if manifest.KindOf(object).GroupKind() == manifest.Namespace {
		for _, c := range manifest.Maps(object, "status", "conditions") {
			if manifest.Text(c, "status") == "True" {
				causes = append(causes, manifest.Text(c, "type")+": "+manifest.Text(c, "message"))
			}
		}
	}
	for _, finalizer := range (&unstructured.Unstructured{Object: object}).GetFinalizers() {
		causes = append(causes, "finalizer "+finalizer)
	}
	return waiting(withCause("is being deleted", strings.Join(causes, ", ")))
}

// Ending is how a Job ended, or empty while it has not. It is stored.
type Ending string

// The endings of a Job.
const (
	JobComplete Ending = "Complete"
	JobFailed   Ending = "Failed"
	// JobUnseen is the ending of a Job that has gone and left no result.
	JobUnseen Ending = "Unseen"
)

// EndingOf reads a Job or a Pod, even one that is being deleted. A failure comes with its cause.
func EndingOf(object manifest.Fields) (ending Ending, cause string) {
	for _, ending := range []Ending{JobFailed, JobComplete} {
		if status, cause := condition(object, string(ending)); status == "True" {
			return ending, cause
		}
	}
	switch manifest.Text(object, "status", "phase") {
	case "Succeeded":
		return JobComplete, ""
	case "Failed":
		return JobFailed, cmp.Or(manifest.Text(object, "status", "reason"), "a container exited with an error")
	}
	return "", ""
}

// job corrects kstatus, which calls a Job ready once it has started.
func job(object manifest.Fields) Verdict {
	switch ending, cause := EndingOf(object); {
	case ending == JobFailed:
		return Verdict{State: Failed, Detail: withCause("has failed", cause) +
			"; fix the cause and delete the Job to run it again"}
	case ending == JobComplete, manifest.Get[bool](object, "spec", "suspend"):
		return ready
	case manifest.Map(object, "spec")["parallelism"] == int64(0): // It is paused, as if suspended.
		return ready
	}
	return waiting("has not completed")
}

// apiService corrects kstatus, which does not read Available.
func apiService(object manifest.Fields) Verdict {
	if status, cause := condition(object, "Available"); status != "True" {
		return waiting(withCause("is not available", cause))
	}
	return ready
}

// crd corrects kstatus, which misses a name clash in a CRD that was established before.
func crd(object manifest.Fields) Verdict {
	if status, cause := condition(object, "NamesAccepted"); status == "False" {
		return Verdict{
			State: Failed, Detail: withCause("has NamesAccepted=False", cause) + "; rename it, or remove the other CRD",
		}
	}
	if status, cause := condition(object, "Established"); status != "True" {
		return waiting(withCause("is not established", cause))
	}
	return ready
}

func condition(object manifest.Fields, conditionType string) (status, cause string) {
	for _, c := range manifest.Maps(object, "status", "conditions") {
		if manifest.Text(c, "type") == conditionType {
			reason, message := manifest.Text(c, "reason"), manifest.Text(c, "message")
			if reason != "" && message != "" {
				reason += ": " + message
			}
			return manifest.Text(c, "status"), cmp.Or(reason, message)
		}
	}
	return "", ""
}

func withCause(detail, cause string) string {
	if cause == "" {
		return detail
	}
	return detail + " (" + cause + ")"
}
