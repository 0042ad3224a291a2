package ui

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

type bundlePage struct {
	Heading heading
	// Fleet names the fleet that writes the bundle, if one does.
	Fleet        string
	Phases       []phase
	Plan         *diff
	Drift        *metav1.Condition
	Notes        []list
	Certificates []certificate
	History      []revision
	// Stored are the revisions that can be compared, newest first, and From and To those that are on offer.
	Stored     []int64
	From, To   int64
	Comparison *diff
}

type phase struct {
	Name       string
	Number     int
	Look       look
	Components []component
	// Waits are those of no component.
	Waits []string
}

type component struct {
	v1alpha1.ComponentStatus
	Look  look
	Waits []string
}

// diff has its changes, or else a notice and what the status says of them.
type diff struct {
	ID, Title string
	Set       *changeSet
	Gap       *notice
	Outline   []string
}

func (s *server) bundle(r request) page {
	b := r.bundles.objects[r.name]
	if b == nil {
		return missing(r.bundles, "bundle", r.name)
	}
	verdict := view.VerdictOf(b)
	p := &bundlePage{
		Heading: s.bundleHeading(b, verdict, r), Fleet: report.FleetOf(b), Phases: phasesOf(b, verdict),
		Plan: s.plan(b, r), Drift: driftOf(b), History: revisionsOf(b.Status.History, r),
		Certificates: certificatesOf(b.Status.Authority, b.Status.Certificates, r),
		Notes: filled([]list{
			{"Warnings", "warn", b.Status.Warnings},
			{"Migrations", "busy", report.DescribeMigrations(b.Status.Migrations)},
		}),
	}
	s.compare(p, b, r)
	return page{Title: b.Name + " · " + p.Heading.Look.Word, Bundle: p}
}

func (s *server) bundleHeading(b *v1alpha1.PlatformBundle, verdict report.Verdict, r request) heading {
	said := verdict.Message
	for _, p := range b.Status.Phases {
		said += "\n" + p.WaitingFor
	}
	next, describe := report.NextSteps(b, verdict), describeSteps(said)
	if len(describe) > 0 && verdict.Reason == v1alpha1.ReasonPhaseTimedOut && verdict.State == report.Stalled {
		next = next[1:] // It is the same advice, without the commands.
	}
	steps := slices.Concat(describe, logSteps(said), next)
	if verdict.State == report.Pending {
		steps = []report.Step{silenceStep("bundle/" + b.Name)}
	}
	if b.Spec.DriftPolicy == v1alpha1.DriftPolicyReport && driftOf(b) != nil {
		steps = append(steps, report.Step{Advice: "Undo the drift, put it in the bundle, or set driftPolicy: Correct."})
	}
	h := newHeading("bundle", bundleVerdict(b), b.Status.History, r)
	h.Steps = s.Connection.steps(steps)
	return h
}

func phasesOf(b *v1alpha1.PlatformBundle, verdict report.Verdict) (phases []phase) {
	for i, p := range b.Status.Phases {
		p.WaitingFor = withoutLogs(p.WaitingFor)
		waits := report.WaitsOf(p)
		shown := phase{Name: p.Name, Number: i + 1, Look: lookOf(p.State), Waits: waits[""]}
		for _, c := range p.Components {
			state := report.ComponentState(p, c, verdict)
			shown.Components = append(shown.Components, component{c, lookOf(state), waits[c.Name]})
		}
		phases = append(phases, shown)
	}
	return phases
}

func (s *server) plan(b *v1alpha1.PlatformBundle, r request) *diff {
	waiting := report.PlanToApprove(b)
	if waiting == nil {
		return nil
	}
	d := &diff{ID: "plan", Title: "Plan " + report.ShortDigest(waiting.Digest)}
	d.Outline = report.DescribePlan(waiting)[1:] // The first is in the heading.
	key := fmt.Sprintf("%s %d %s", b.UID, b.Generation, waiting.Digest)
	d.Set, d.Gap = s.plans.get(key, r, func(ctx context.Context) (*changeSet, error) {
		plan, err := s.Plan(ctx, b.DeepCopy())
		if err != nil {
			return nil, err
		}
		if plan.Digest != waiting.Digest && len(plan.Faults) == 0 {
			return nil, fmt.Errorf("the bundle has moved on to plan %s", report.ShortDigest(plan.Digest))
		}
		return planChanges(plan, s.Connection.command("kubectl bundle plan "+report.Argument(b)+" --full")), nil
	})
	return d
}

// compare offers the stored revisions, which are the newest and those that succeeded, and shows the two asked for.
func (s *server) compare(p *bundlePage, b *v1alpha1.PlatformBundle, r request) {
	var newer *revision
	for i := range p.History {
		entry := &p.History[i]
		if i > 0 && entry.Outcome != v1alpha1.OutcomeSucceeded {
			continue
		}
		if newer != nil {
			newer.Against = entry.Revision.Revision
		}
		newer, p.Stored = entry, append(p.Stored, entry.Revision.Revision)
	}
	if len(p.Stored) > 1 {
		p.From, p.To = p.Stored[1], p.Stored[0]
	}
	if !r.query.Has("from") {
		return
	}
	from, _ := strconv.ParseInt(r.query.Get("from"), 10, 64) // What is no number is no revision either.
	to, _ := strconv.ParseInt(r.query.Get("to"), 10, 64)
	d := &diff{ID: "diff", Title: fmt.Sprintf("From revision %d to revision %d", from, to)}
	p.Comparison = d
	if !slices.Contains(p.Stored, from) || !slices.Contains(p.Stored, to) {
		d.Title = "Revisions"
		d.Gap = &notice{lookOf("NotFound"), "Only the newest revision, and those listed that succeeded, are stored."}
		return
	}
	p.From, p.To = from, to
	key := fmt.Sprintf("%s %d %d", b.UID, from, to)
	d.Set, d.Gap = s.diffs.get(key, r, func(ctx context.Context) (*changeSet, error) {
		found, err := s.Diff(ctx, b.DeepCopy(), from, to)
		if err != nil {
			return nil, err
		}
		whole := s.Connection.command(fmt.Sprintf("kubectl bundle diff %s %d %d", b.Name, from, to))
		return newChangeSet(found.Summary(), found.Changes, whole), nil
	})
}
