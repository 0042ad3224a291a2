// Package rollout decides which member of a fleet gets which revision next. It makes no request and reads no clock.
package rollout

import (
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Input is all that a decision depends on.
type Input struct {
	// Fleet has a valid spec.
	Fleet *v1alpha1.PlatformFleet
	// Owner is the value of the fleet annotation on what this fleet writes.
	Owner string
	// Members are sorted by name. They include the clusters that have a record and are selected no more.
	Members []*Member
	// Built is the latest build of the fleet's present spec, or nil while there is none.
	Built *Built
	// Catalog holds the revisions that are stored, and Built.
	Catalog Catalog
	// Booted is when this process began to lead the fleet.
	Booted time.Time
	Now    time.Time
}

// Built is the pinned content of a spec.
type Built struct {
	Digest string
	// Spec identifies the parts of the spec that the content follows from.
	Spec string
	// Request is the value of the reconcile annotation that the build serves.
	Request string
}

// Catalog says what revisions hold.
type Catalog interface {
	// Want returns what the revision with a digest gives a cluster, or false if that revision is not stored.
	Want(digest, cluster string, labels map[string]string) (Want, bool)
	// Versions lists the versions that differ between two revisions.
	Versions(from, to string) []v1alpha1.VersionChange
}

// Want is what a revision gives one cluster.
type Want struct {
	// Content identifies the bundle, the copies and the operator together, and Spec the bundle alone.
	Content, Spec string
	Copies        []string
	// Operator means that the revision installs the operator.
	Operator bool
	// Fault says why the revision makes no bundle for this cluster.
	Fault *fault.Fault
}

// Plan is what is to be done, once the progress is saved, and what is to be reported.
type Plan struct {
	Actions  []Action
	Stages   []v1alpha1.StageStatus
	Problems []v1alpha1.FleetProblem
	Removal  *v1alpha1.RemovalStatus
	Verdict  Verdict
	// Next is when the decision changes with no other news, or zero.
	Next time.Time
}

// Verb is a kind of action.
type Verb int

const (
	// Deliver brings a member's copies, operator and bundle to a revision. Where they have it, it only reads them.
	Deliver Verb = iota
	// DeleteBundle deletes the bundle of a cluster that has left.
	DeleteBundle
	// DeleteCopies deletes Action.Copies.
	DeleteCopies
	// Forget drops the member's record, and leaves the cluster alone.
	Forget
)

// Action is one step for one member. It is asked for again in each plan until its result is seen.
type Action struct {
	Verb     Verb
	Member   *Member
	Revision Ref
	Labels   map[string]string
	Copies   []string
	// Probe has a delivery end by asking the member's operator for a fresh status.
	Probe bool
}

// decision is one run of Decide.
type decision struct {
	Input
	progress *Progress
	plan     Plan
}

// Decide updates the progress and the members' records, and returns what follows.
func Decide(in Input, progress *Progress) Plan {
	d := &decision{Input: in, progress: progress}
	d.serveRequests()
	members, leaving := d.identify()
	unknown := d.unknownRevision(members)
	frozen := unknown != nil || in.Fleet.Spec.Suspend
	stages := d.countStages(members)
	if !frozen && d.mustRollBack(stages) && d.rollBack(v1alpha1.ReasonStageFailed) {
		stages = d.countStages(members)
	}
	d.advance(stages, frozen)
	d.remove(leaving, members, frozen)
	d.report(stages, unknown)
	progress.trim(in.Fleet)
	return d.plan
}

// reached reports whether a time has come. If it has not, the next decision is made no later.
func (d *decision) reached(t time.Time) bool {
	if !d.Now.Before(t) {
		return true
	}
	if d.plan.Next.IsZero() || t.Before(d.plan.Next) {
		d.plan.Next = t
	}
	return false
}

func (d *decision) act(action Action) { d.plan.Actions = append(d.plan.Actions, action) }

func (d *decision) stored(digest string) bool {
	_, stored := d.Catalog.Want(digest, "", nil)
	return stored
}
