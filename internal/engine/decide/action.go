// Package decide says what is to be done about one object, given what is desired, recorded and observed. It makes no
// request and changes nothing, so a rollout and its preview get the same answer.
package decide

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/health"
)

// Verb is the kind of an Action. Those that a preview can show are spelled as in the plugin's output.
type Verb string

// The verbs.
const (
	// None means that the object is as it should be, or is deliberately left as it is.
	None Verb = "none"
	Wait Verb = "wait"
	// NeedLive asks the caller to read the whole object, and then to ask again.
	NeedLive Verb = "read"
	Create   Verb = "create"
	Update   Verb = "update"
	Adopt    Verb = "adopt"
	Recreate Verb = "recreate"
	Delete   Verb = "prune"
	// Keep is for an object that leaves the bundle and stays in the cluster.
	Keep Verb = "keep"
)

// Action is the answer about one object.
type Action struct {
	Verb Verb
	// Why is given where the verb alone would surprise.
	Why string
	// Outcome is how None and Wait leave the object.
	Outcome Outcome
	// Verified means that the object is as its entry describes it.
	Verified bool
	// Drift is set for a difference that is not put back.
	Drift *Drift
	// Retry is set where no watch may announce a change, to the class of fault whose pace applies.
	Retry *fault.Class
}

// Writes reports whether the action changes an object that stays in the bundle.
func (a Action) Writes() bool {
	return a.Verb == Create || a.Verb == Update || a.Verb == Adopt || a.Verb == Recreate
}

// Drift is an object that differs from the bundle.
type Drift struct {
	Reason  v1alpha1.Reason
	Message string
}

// Outcome is how a pass left one object.
type Outcome struct {
	// Applied means that the object is in place as the plan has it.
	Applied bool
	Ready   bool
	// Detail completes a sentence that begins with the object's name, unless it is ready.
	Detail string
	Weight Weight
	// Reason is set for a failure.
	Reason v1alpha1.Reason
	// Health is the verdict on an object that is applied.
	Health health.Verdict
	// Deferred means that the object counts as ready only until a later phase has brought its controller.
	Deferred bool
}

// Weight ranks outcomes for messages, which have room for a few: causes come before their consequences.
type Weight int

// The weights, from the least telling.
const (
	Consequence Weight = iota
	Cause
	// Explained is a workload whose Pods say why it is not ready.
	Explained
	Deadlock
	Failure
)

// NotItsTurn is the outcome of an object that the rollout has not reached.
var NotItsTurn = Follows("is not applied yet")

// Waits is the outcome of an object that waits for something outside the rollout.
func Waits(detail string) Outcome { return Outcome{Detail: detail, Weight: Cause} }

// Follows is the outcome of an object that waits for another of the bundle's.
func Follows(detail string) Outcome { return Outcome{Detail: detail, Weight: Consequence} }

// Fails is the outcome of an object that takes a person.
func Fails(reason v1alpha1.Reason, detail string) Outcome {
	return Outcome{Detail: detail, Weight: Failure, Reason: reason}
}

// InPlace is the outcome of an object that needs no write.
func InPlace(verdict health.Verdict) Outcome {
	o := Outcome{
		Applied: true, Ready: verdict.State == health.Ready, Detail: verdict.Detail, Weight: Cause, Health: verdict,
	}
	if verdict.State == health.Failed {
		o.Weight, o.Reason = Failure, v1alpha1.ReasonObjectFailed
	}
	return o
}

// Because gives a workload's outcome the cause that its Pods show. That replaces the counts of replicas, which differ
// between moments and clusters.
func (o Outcome) Because(cause string) Outcome {
	if o.Weight == Failure {
		o.Detail += ". The cause: " + cause
	} else {
		o.Detail, o.Weight = "is not ready: "+cause, max(o.Weight, Explained)
	}
	return o
}

// Leave is the action that leaves an object with an outcome.
func Leave(o Outcome) Action {
	if o.Applied {
		return Action{Verb: None, Outcome: o}
	}
	return Action{Verb: Wait, Outcome: o}
}
