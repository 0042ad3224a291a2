package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/store"
)

// The bounds of status.plan.changes in the CRD.
const (
	maxChanges      = 50
	maxChangeLength = 256
)

const (
	// dryRunBudget keeps a webhook that hangs from holding up the pass.
	dryRunBudget = 3 * time.Second
	// previewRetry paces a preview that could not read every object.
	previewRetry = 10 * time.Second
)

func isTransient(f *fault.Fault) bool { return f.Class == fault.Transient }

// previewPending works out status.plan for the output that waits for approval. It is stored, and made again only when
// the rollout before it has moved on, so that waiting costs no request.
// again is when to repeat one that could not read every object.
func previewPending(ctx context.Context, s *execute.Scope, options certs.Options, again *time.Time) error {
	revisions := s.Revisions
	if !revisions.Awaiting(s.Goal) {
		return nil
	}
	after := digest.Of(strconv.FormatBool(revisions.Complete), fmt.Sprint(revisions.Settled))
	if known := revisions.Preview; known != nil && (known.After == after || s.Clock.Before(*again)) {
		return nil
	}
	draft, cluster := revisions.Draft(), s.Cluster
	goal := revision.Goal{PlatformBundle: s.Goal.DeepCopy(), Digest: s.Goal.Digest}
	goal.Spec.Suspend = false
	x := execute.New(&execute.Scope{
		Cluster: cluster, Goal: goal, Revisions: draft, Claims: s.Claims, Memory: execute.NewMemory(),
		Clock: &execute.Clock{Now: s.Clock.Now}, Secrets: s.Secrets,
	})
	x.Kinds = kube.NewKinds(cluster)
	ctx = readonly.Unless(ctx, func(context.Context) error { return readonly.ErrWrite })
	v := newPreviewer(ctx, x, certs.NewKeeper(options, cluster))
	v.dryRunsEnd = time.Now().Add(dryRunBudget)
	draft.Accept(goal, revision.Output{Release: draft.Pending, Plan: draft.PendingPlan}, s.Clock.Now)
	if err := v.run(ctx, nil); err != nil {
		return fmt.Errorf("previewing the plan that waits for approval: %w", err)
	}
	for _, step := range draft.Plan.Steps {
		if step.Placeholder && cluster.Watches.Namespace(step.ID.Name) == nil {
			v.result.Changes = append(v.result.Changes, decide.Change{Action: decide.Create, ID: step.ID})
		}
	}
	if slices.ContainsFunc(v.result.Faults, isTransient) {
		after, *again = "", time.Now().Add(previewRetry)
		s.Clock.WakeAt(*again)
	}
	status := planStatus(v.result)
	status.Versions = history.Versions(revisions.Current, revisions.Pending)
	revisions.Preview = &store.Preview{After: after, Status: status}
	return nil
}

// statusVerbs gives the order and the words of status.plan.changes: what costs most comes first.
var statusVerbs = []struct {
	verb decide.Verb
	word string
}{
	{decide.Delete, "remove"}, {decide.Recreate, "recreate"}, {decide.Keep, "keep"},
	{decide.Update, "update"}, {decide.Adopt, "adopt"}, {decide.Create, "create"},
}

func planStatus(preview *Preview) v1alpha1.PlanStatus {
	var counts, lines []string
	list := func(word string, items []string) int32 {
		if len(items) > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", len(items), word))
		}
		for _, item := range items {
			lines = append(lines, fault.Clip(word+" "+item, maxChangeLength))
		}
		return int32(len(items))
	}
	list("regenerate", preview.Regenerated)
	changes := slices.SortedFunc(slices.Values(preview.Changes), func(a, b decide.Change) int {
		return a.ID.Compare(b.ID)
	})
	changes = slices.CompactFunc(changes, func(a, b decide.Change) bool { return a.ID == b.ID })
	byVerb, count := map[decide.Verb][]string{}, map[decide.Verb]int32{}
	for _, change := range changes {
		item := change.ID.String()
		if change.ChangesSecretValue() {
			item += " (a value changes)"
		}
		byVerb[change.Action] = append(byVerb[change.Action], item)
	}
	for _, entry := range statusVerbs {
		count[entry.verb] = list(entry.word, byVerb[entry.verb])
	}
	stalls := len(slices.DeleteFunc(slices.Clone(preview.Faults), isTransient))
	if stalls > 0 {
		counts = append(counts, fmt.Sprintf("%d that would stall the bundle", stalls))
	}
	if unread := len(preview.Faults) - stalls; unread > 0 {
		counts = append(counts, fmt.Sprintf("%d that cannot be read for now", unread))
	}
	return v1alpha1.PlanStatus{
		Digest:  preview.Plan.Digest,
		Summary: cmp.Or(strings.Join(counts, ", "), "no change to objects other than hooks"),
		Create:  count[decide.Create] + count[decide.Adopt], Update: count[decide.Update] + count[decide.Recreate],
		Remove: count[decide.Delete] + count[decide.Keep], Changes: lines[:min(len(lines), maxChanges)],
	}
}
