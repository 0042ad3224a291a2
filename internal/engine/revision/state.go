package revision

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
)

// State names where a bundle stands.
type State string

// The states, in the order in which they take precedence.
const (
	Deleting             State = "Deleting"
	Suspended            State = "Suspended"
	WaitingForDependency State = "WaitingForDependency"
	// Building lasts until the spec has output that can be rolled out, so also while its build fails.
	Building         State = "Building"
	AwaitingApproval State = "AwaitingApproval"
	RollingOut       State = "RollingOut"
	// Pruning follows once every phase has been ready, and includes the migration of CRDs.
	Pruning    State = "Pruning"
	RolledBack State = "RolledBack"
	// Ready means that the spec is rolled out. Its objects may have stopped being ready since.
	Ready State = "Ready"
)

// Peers is how a bundle stands with the bundles around it.
type Peers struct {
	// Unready says of each dependency that is not Ready why not.
	Unready []string
	// Cycle is a chain of dependencies from the bundle back to itself, if there is one.
	Cycle []string
	// Dependents names the bundles that have to go before it.
	Dependents []string
}

// LastBuild is how the latest build of the goal ended. It is zero if there has been none.
type LastBuild struct {
	Fault *fault.Fault
	// OfApproved means that it checked the stored output that was approved, and read no source.
	OfApproved bool
}

// SourceDown reports whether all that went wrong is that a source or the cluster did not answer.
func (b LastBuild) SourceDown() bool {
	return b.Fault != nil && (b.Fault.Class == fault.Transient || b.Fault.Reason == v1alpha1.ReasonSourceUnavailable)
}

// Situation is a state, and what follows from it.
type Situation struct {
	State State
	// Unmet is the dependency that keeps the bundle from changing anything.
	Unmet *fault.Fault
	// Obstacle is the fault of a build that keeps the spec from being rolled out.
	Obstacle *fault.Fault
	// Interrupted means that a rollout has reached output that its own approval did not cover.
	Interrupted bool
	// Open means that the current release is what the bundle asks for. If it is not, what has been applied is kept as
	// it is, and nothing is added or pruned.
	Open bool
}

// Name returns the bundle's situation.
func (r *Revisions) Name(goal Goal, peers Peers, last LastBuild) Situation {
	s := Situation{
		Unmet: r.unmet(goal, peers), Obstacle: r.obstacle(goal, last),
		Interrupted: r.Awaiting(goal) && !r.Current.Final(),
	}
	s.Open = !goal.Spec.Suspend && r.Spec == goal.Digest && s.Unmet == nil && s.Obstacle == nil && !s.Interrupted
	switch {
	case goal.Deleted():
		s.State, s.Open = Deleting, false
	case goal.Spec.Suspend:
		s.State = Suspended
	case s.Unmet != nil:
		s.State = WaitingForDependency
	case s.Obstacle == nil && r.Awaiting(goal):
		s.State = AwaitingApproval
	case !s.Open:
		s.State = Building
	default:
		s.State = r.Progress(goal)
	}
	return s
}

// Progress names how far the current release has got, whatever the bundle asks for now.
func (r *Revisions) Progress(goal Goal) State {
	switch {
	case r.Complete && r.RolledBack(goal):
		return RolledBack
	case r.Complete:
		return Ready
	case slices.ContainsFunc(r.Plan.Phases, func(phase *order.Phase) bool { return !r.HasSettled(phase) }):
		return RollingOut
	}
	return Pruning
}

// unmet is nil for a bundle that is rolled out, which has nothing to change.
func (r *Revisions) unmet(goal Goal, peers Peers) *fault.Fault {
	switch {
	case len(peers.Cycle) > 0:
		return fault.Invalidf(v1alpha1.ReasonDependencyCycle,
			"the bundle depends on itself, through %s: remove one of these from its spec.dependsOn",
			strings.Join(peers.Cycle, " -> "))
	case len(peers.Unready) == 0, r.Spec == goal.Digest && (r.Complete || r.RolledBack(goal)):
		return nil
	}
	return fault.Transientf(v1alpha1.ReasonDependencyNotReady, "waits for %s", fault.Few(peers.Unready, 3, "; "))
}

// obstacle is nil for a source that is merely down while its render is in store.
func (r *Revisions) obstacle(goal Goal, last LastBuild) *fault.Fault {
	if last.Fault == nil || r.RolledBack(goal) {
		return nil
	}
	stored := r.Spec == goal.Digest && r.Current.Final() || r.Awaiting(goal) && !last.OfApproved
	if stored && last.SourceDown() {
		return nil
	}
	return last.Fault
}
