package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/rollout"
)

const (
	// buildGrace spares the status a line about a build that will be over in a moment.
	buildGrace = time.Second
	// recordsGrace bounds how long the end of a rollout is kept from the status until the members' records show it.
	recordsGrace = 30 * time.Second
	maxWarning   = 512
)

// pass observes, decides, saves, acts and reports.
func (s *session) pass(ctx context.Context, fleet *v1alpha1.PlatformFleet) (Report, error) {
	now := time.Now()
	s.deliveries.collect(now)
	if err := s.admit(fleet); err != nil {
		return s.refuse(ctx, fleet, fault.From(err), now)
	}
	err := s.roster.update(fleet)
	if errors.Is(err, inventory.ErrNotSynced) {
		return Report{}, nil
	} else if err != nil {
		return Report{Verdict: VerdictOf(fault.From(err)), Status: *fleet.Status.DeepCopy()}, nil
	}
	s.alarm.pause.Store(int64(pausePerMember) * int64(len(s.roster.sorted)))
	s.state.follow(fleet)
	nextCheck := s.check(ctx, fleet, now)
	build := s.builder.poll(fleet, s.roster, s.state, now)

	plan := rollout.Decide(rollout.Input{
		Fleet: fleet, Owner: s.state.Owner, Members: s.roster.observe(fleet.Name, now),
		Built: build.built, Catalog: s.state.catalog, Booted: s.booted, Now: now,
	}, s.state.Progress)

	if err := s.state.save(ctx); err != nil {
		return Report{}, err
	}
	ca, err := s.root.pass(ctx, fleet, s.roster, s.state.Owner, s.checkedAt, now)
	if errors.Is(err, inventory.ErrNotSynced) {
		return Report{}, nil
	} else if err != nil {
		return Report{}, err
	}
	s.deliveries.issuer = ca.Issuer
	retry := s.deliveries.start(plan.Actions, fleet, s.roster, s.state, now)
	s.records.want(s.roster.records(), now)
	if !fleet.DeletionTimestamp.IsZero() && len(s.roster.sorted) == 0 {
		return Report{Gone: true}, nil
	}

	report := s.report(fleet, plan, build, ca)
	report.Next = earliest(plan.Next, ca.Next, nextCheck, build.next, retry, s.hold(fleet, &report, build, now))
	return report, nil
}

// admit refuses a spec that must not be acted on. The selectors of a deleted fleet no longer matter.
func (s *session) admit(fleet *v1alpha1.PlatformFleet) error {
	switch {
	case s.options.RequireAccount && fleet.Spec.ServiceAccountRef == nil:
		return fault.Invalidf(v1alpha1.ReasonServiceAccountRequired,
			"this operator runs only fleets that name a ServiceAccount: set spec.serviceAccountRef")
	case !fleet.DeletionTimestamp.IsZero():
		return nil
	}
	return content.Validate(fleet)
}

// refuse reports a spec that is not rolled out. A CA that is in use goes on while it is clear who the members are, so
// that a mistake elsewhere lets no intermediate expire.
func (s *session) refuse(
	ctx context.Context, fleet *v1alpha1.PlatformFleet, why *fault.Fault, now time.Time,
) (Report, error) {
	report := Report{Verdict: VerdictOf(why), Status: *fleet.Status.DeepCopy()}
	_, unclear := metav1.LabelSelectorAsSelector(fleet.Spec.Clusters.Selector)
	inUse := fleet.Spec.Authority != nil && fleet.Status.Authority != nil
	if !inUse || unclear != nil || why.Reason != v1alpha1.ReasonFleetInvalid || s.roster.update(fleet) != nil {
		return report, nil //nolint:nilerr // The verdict has what must be corrected first.
	}
	s.roster.observe(fleet.Name, now)
	ca, err := s.root.pass(ctx, fleet, s.roster, s.state.Owner, s.checkedAt, now)
	if errors.Is(err, inventory.ErrNotSynced) {
		return report, nil
	}
	report.Next = ca.Next
	if !slices.ContainsFunc(s.roster.sorted, func(c *cluster) bool { return c.Link == rollout.Connecting }) {
		report.Status.Authority = cmp.Or(ca.Status, report.Status.Authority)
	}
	return report, err
}

// check looks, at each interval and on request, at what nothing watches. It returns when it does so next.
func (s *session) check(ctx context.Context, fleet *v1alpha1.PlatformFleet, now time.Time) time.Time {
	request, interval := fleet.Annotations[v1alpha1.ReconcileAnnotation], fleet.Spec.GetInterval()
	if request != s.request || !now.Before(s.checkedAt.Add(interval)) {
		s.checkedAt, s.request = now, request
		for _, c := range s.roster.sorted {
			c.Due, c.retryAt = true, time.Time{}
		}
		_, _ = s.records.load(ctx) // The next check tries again.
	}
	return s.checkedAt.Add(interval)
}

func (s *session) report(
	fleet *v1alpha1.PlatformFleet, plan rollout.Plan, build buildState, ca authority.Outcome,
) Report {
	progress := s.state.Progress
	report := Report{Verdict: plan.Verdict, Status: v1alpha1.PlatformFleetStatus{
		Stages: plan.Stages, Problems: plan.Problems, Removal: plan.Removal, History: progress.History.Clone(),
		LastHandledReconcile: build.served, LastHandledRollback: progress.HandledRollback, Authority: ca.Status,
	}}
	warnings := append([]string{progress.NoRollback, s.records.failure()}, ca.Warnings...)
	idle := fleet.Spec.Suspend || !fleet.DeletionTimestamp.IsZero()
	switch failure := build.failure; {
	case idle:
	case ca.Fault != nil:
		report.Verdict = VerdictOf(ca.Fault)
	case failure != nil && (build.built == nil || failure.Class != fault.Transient):
		report.Verdict = VerdictOf(failure)
	case failure != nil:
		warnings = append(warnings, "the members keep what was pinned last: "+failure.Message)
	case build.built == nil:
		report.Verdict = VerdictOf(fault.Transientf(v1alpha1.ReasonProgressing, "pinning the sources"))
	}
	for _, warning := range slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" }) {
		report.Status.Warnings = append(report.Status.Warnings, fault.Clip(warning, maxWarning))
	}
	return report
}

// hold withdraws a verdict that is about to be overtaken, and returns when its patience ends.
func (s *session) hold(fleet *v1alpha1.PlatformFleet, report *Report, build buildState, now time.Time) time.Time {
	shown, patience := &fleet.Status, time.Duration(0)
	troubled := len(shown.Warnings) > 0 || !meta.IsStatusConditionTrue(shown.Conditions, v1alpha1.ConditionReady)
	switch {
	case build.first && build.built != nil && troubled && shown.ObservedGeneration == fleet.Generation:
		patience = recordsGrace // After a restart, only a build can tell whether that trouble is over.
	case build.built == nil && build.running && shown.ObservedGeneration != fleet.Generation:
		patience = buildGrace
	case !report.Verdict.Reconciling && s.records.behind():
		patience = recordsGrace
	default:
		s.holdingSince = time.Time{}
		return time.Time{}
	}
	if s.holdingSince.IsZero() {
		s.holdingSince = now
	}
	if until := s.holdingSince.Add(patience); now.Before(until) {
		report.Verdict = rollout.Verdict{}
		return until
	}
	return time.Time{}
}

// VerdictOf is the state of a fleet that a fault holds up.
func VerdictOf(f *fault.Fault) rollout.Verdict {
	transient := f.Class == fault.Transient
	return rollout.Verdict{Reconciling: transient, Stalled: !transient, Reason: f.Reason, Message: f.Message}
}

// earliest ignores the times that are zero.
func earliest(times ...time.Time) time.Time {
	if times = slices.DeleteFunc(times, time.Time.IsZero); len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}
