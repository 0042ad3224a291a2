package revision

import (
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// WhyHeld says why output takes an approval, if it does.
func (r *Revisions) WhyHeld(goal Goal, output *release.Release) string {
	var reasons []string
	for _, s := range release.Shrunken(output, r.unchangedBy(goal)) {
		reasons = append(reasons, fmt.Sprintf(
			"the source of component %s has lost %d of its %d objects with no change of spec",
			s.Component, s.Dropped, s.Had))
	}
	if goal.Spec.Approval == v1alpha1.ApprovalManual {
		reasons = append(reasons, "the bundle's approval is Manual")
	}
	return fault.Few(reasons, 3, ", and ")
}

// unchangedBy returns a function that finds the stored render of a component, if the goal asks for no other objects.
func (r *Revisions) unchangedBy(goal Goal) func(*release.Component) *release.Component {
	current, previous := r.Current.ByName(), r.Previous.ByName()
	return func(c *release.Component) *release.Component {
		old := current[c.Name]
		if old != nil && old.Provisional && old.Content != c.Content {
			old = previous[c.Name] // It holds the place of one that had yet to be rendered.
		}
		if old == nil || old.Spec == c.Spec || r.RolledBack(goal) || build.OnlyRulesDiffer(&goal.Spec, old) {
			return old
		}
		return nil
	}
}

func (r *Revisions) permits(goal Goal, output *release.Release, plan *order.Plan) bool {
	return goal.Annotations[v1alpha1.ApproveAnnotation] == plan.Digest || r.WhyHeld(goal, output) == ""
}

// NeedsApproval reports whether output is new and not approved.
func (r *Revisions) NeedsApproval(goal Goal, out Output) bool {
	return out.Plan != nil && !r.isNewest(out.Plan) && !r.permits(goal, out.Release, out.Plan)
}

// Hold stores output, so that what is approved later is what was shown, random values included.
func (r *Revisions) Hold(goal Goal, out Output) {
	if !out.Release.Equal(r.Pending) || r.PendingSpec != goal.Digest {
		r.Pending, r.PendingPlan, r.PendingSpec, r.Preview = out.Release, out.Plan, goal.Digest, nil
	}
}

// DropPending forgets the output that is held.
func (r *Revisions) DropPending() {
	r.Pending, r.PendingPlan, r.PendingSpec, r.Preview = nil, nil, "", nil
}

// Awaiting reports whether output of the goal is held.
func (r *Revisions) Awaiting(goal Goal) bool {
	return r.PendingPlan != nil && r.PendingSpec == goal.Digest
}

// Approved reports whether the held output may be rolled out now.
func (r *Revisions) Approved(goal Goal) bool {
	return r.Awaiting(goal) && r.permits(goal, r.Pending, r.PendingPlan)
}
