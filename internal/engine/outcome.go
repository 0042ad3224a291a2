package engine

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/health"
)

// outcome is how a pass left one object.
type outcome struct {
	// applied means that the object is in place as the plan has it.
	applied bool
	ready   bool
	// detail completes a sentence that begins with the object's name, unless it is ready.
	detail string
	weight weight
	// reason is set for a failure.
	reason v1alpha1.Reason
	// health is the verdict on an object that is applied.
	health health.Verdict
	// deferred means that the object counts as ready only until a later phase has brought its controller.
	deferred bool
}

// weight ranks outcomes for messages, which have room for a few: causes come before their consequences.
type weight int

const (
	consequence weight = iota
	cause
	deadlock
	failure
)

func waits(detail string) outcome { return outcome{detail: detail, weight: cause} }

func follows(detail string) outcome { return outcome{detail: detail, weight: consequence} }

func fails(reason v1alpha1.Reason, detail string) outcome {
	return outcome{detail: detail, weight: failure, reason: reason}
}

// inPlace is the outcome of an object that needs no write.
func inPlace(verdict health.Verdict) outcome {
	o := outcome{applied: true, ready: verdict.State == health.Ready, detail: verdict.Detail, weight: cause}
	o.health = verdict
	if verdict.State == health.Failed {
		o.weight, o.reason = failure, v1alpha1.ReasonObjectFailed
	}
	return o
}
