// Package execute takes a plan's objects through their phases: it observes each, asks decide what it needs, and carries
// that out in its turn, with the hooks and migrations around it. Preview does the same, and stops before the write.
//
// Nothing here waits. What is not ready is an outcome, and Clock says when to look again.
package execute

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

const (
	// pollEvery paces the reads that stand in for a watch that does not work.
	pollEvery = 10 * time.Second
	// RecheckEvery paces a request that was refused, or whose effect no watch may show.
	RecheckEvery = 3 * time.Second
)

// Scope is the bundle that a pass is about, and the means to act on it. Its fields are set once.
type Scope struct {
	Cluster   *kube.Cluster
	Goal      revision.Goal
	Revisions *revision.Revisions
	Claims    *ownership.Claims
	Memory    *Memory
	Clock     *Clock
	// Save stores the record.
	Save func(context.Context) error
	// Secrets returns what must stay out of messages.
	Secrets func() *redact.Set
}

// Executor takes the objects through one pass. It alone writes their outcomes: its parts get what they need of them.
type Executor struct {
	*Scope
	Hooks    Hooks
	Jobs     Jobs
	Migrator Migrator
	// Kinds, from Follow, and Certs are set before any object is looked at.
	Kinds *kube.Kinds
	Certs *certs.Round
	// Open and Built are as in decide.Policy. A certificate that cannot be issued may still close the rollout.
	Open, Built bool

	Found Findings

	sender   sender
	webhooks webhooks
	// mu guards Found, Clock and Memory while writes run concurrently.
	mu       sync.Mutex
	outcomes outcomes
	// holds says, by component, which hook it waits for.
	holds map[string]*hooks.Hold
}

type outcomes map[*order.Step]decide.Outcome

// New makes no request.
func New(s *Scope) *Executor {
	x := &Executor{Scope: s, Hooks: Hooks{s}, Migrator: Migrator{s}}
	x.Jobs, x.sender = Jobs{s, &x.Found}, sender{s, x.decide}
	return x
}

// begin starts over for the given number of steps.
func (x *Executor) begin(steps int) {
	x.outcomes, x.holds = make(outcomes, steps), map[string]*hooks.Hold{}
	x.webhooks = webhooks{x.Scope, x.outcomes, &x.Found}
}

// Findings is what a pass has to say besides its progress.
type Findings struct {
	// Notes are warnings about live objects.
	Notes []string
	// Drifts are the objects that differ and are not put back. Corrections announces some of those that were.
	Drifts      []decide.Drift
	Corrections []string
	// NeedsBuild means that the rollout has reached something that the last build had to leave open.
	NeedsBuild bool
	// Unsynced means that a watch has not started yet, so that this pass cannot tell the bundle's state.
	Unsynced bool
	// Explained means that Pods have given the cause of something that is not ready.
	Explained bool
}

// Clock is the time of a pass, and of the next one if no watch calls first.
type Clock struct{ Now, Next time.Time }

// WakeAt asks for a pass at the given time at the latest. Zero asks for none.
func (c *Clock) WakeAt(t time.Time) {
	if !t.IsZero() && (c.Next.IsZero() || t.Before(c.Next)) {
		c.Next = t
	}
}

// WakeIn is WakeAt from the present moment.
func (c *Clock) WakeIn(d time.Duration) { c.WakeAt(time.Now().Add(d)) }

// Before reports whether a moment is still to come, and if so asks for a pass then.
func (c *Clock) Before(t time.Time) bool {
	ahead := time.Now().Before(t)
	if ahead {
		c.WakeAt(t)
	}
	return ahead
}

// MayRollOut reports whether objects may be added, changed and pruned.
func (x *Executor) MayRollOut() bool { return x.Open && !x.Certs.Obstacle }

func (x *Executor) policy() decide.Policy {
	return decide.Policy{
		Suspended: x.Goal.Spec.Suspend, ReportDrift: x.Goal.Spec.DriftPolicy == v1alpha1.DriftPolicyReport,
		Open: x.MayRollOut(), Built: x.Built,
	}
}

func (s *Scope) plan() *order.Plan { return s.Revisions.Plan }

func (s *Scope) entry(id manifest.ID) *store.Entry { return s.Revisions.Inventory[id] }

func (f *Findings) note(text string) {
	if !slices.Contains(f.Notes, text) { // A spot check may have come first.
		f.Notes = append(f.Notes, text)
	}
}

// redact blanks the bundle's secrets out of a text about an object, and all values of that object if it is a Secret.
func (s *Scope) redact(object *manifest.Object, text string) string {
	return s.Secrets().Text(redact.Of(object.SecretValues()...).Text(text))
}

// quote returns an error's text, fit for the status.
func (s *Scope) quote(err error) string { return s.Secrets().Text(fault.Steady(err.Error())) }
