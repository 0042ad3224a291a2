// Package teardown removes what leaves a bundle, in order and with its delete hooks:
// by pruning, by an uninstall or by a purge.
package teardown

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// Teardown makes one pass's deletions for one bundle.
type Teardown struct {
	*execute.Scope
	hooks execute.Hooks
	// stateNamespace is never purged.
	stateNamespace string
	sharers        func() (map[string]string, error)
}

// New makes no request.
func New(ctx context.Context, s *execute.Scope, stateNamespace string) *Teardown {
	return &Teardown{
		Scope: s, hooks: execute.Hooks{Scope: s}, stateNamespace: stateNamespace,
		sharers: sync.OnceValues(func() (map[string]string, error) {
			return s.Claims.Sharers(ctx, s.Goal.Name)
		}),
	}
}

// Remains is what a teardown waits for.
type Remains struct {
	Waiting []string
	Failure *fault.Fault
}

// Any reports whether there is anything.
func (r Remains) Any() bool { return len(r.Waiting) > 0 }

// Leftovers is what an uninstall has left in place so far.
type Leftovers struct {
	Objects []manifest.ID
	// Stranded warns of the CRDs among them that have lost their conversion webhook.
	Stranded []string
}

// batch is some or all of a bundle's objects, with the components that go.
type batch struct {
	entries map[manifest.ID]order.Position
	// components holds those whose delete hooks are due, by the index of their phase.
	components map[int][]*release.Component
	// done is called for each entry whose object is gone, or is left in place.
	done func(*removal)
}

// Prune removes what the whole bundle no longer has.
func (t *Teardown) Prune(ctx context.Context) (Remains, error) {
	stale, leaving := t.Revisions.Obsolete()
	return t.run(ctx, batch{entries: stale, components: leaving, done: func(r *removal) {
		t.Revisions.Caution(t.stranded(r)...)
		t.Revisions.NotePruned(r.Recorded, r.left)
	}})
}

// Uninstall removes all of a bundle, and adds to left what stays. It saves only the progress of hooks: after a crash
// the inventory is gone through again, and what is gone costs one read.
func (t *Teardown) Uninstall(ctx context.Context, left *Leftovers) (Remains, error) {
	b := batch{entries: map[manifest.ID]order.Position{}, components: t.Revisions.Leaving(nil)}
	for id, entry := range t.Revisions.Inventory {
		b.entries[id] = entry.Position
	}
	b.done = func(r *removal) {
		if !t.purges() {
			left.Stranded = append(left.Stranded, t.stranded(r)...)
		}
		if r.left != "" {
			left.Objects = append(left.Objects, r.Recorded.ID)
		}
	}
	if t.purges() {
		waiting, err := t.purgeInstances(ctx)
		if err != nil {
			return Remains{}, err
		} else if len(waiting) > 0 {
			return t.passDeadWebhooks(ctx, b, Remains{Waiting: waiting})
		}
	}
	remains, err := t.run(ctx, b)
	if len(b.components) > 0 {
		err = cmp.Or(err, t.Save(ctx))
	}
	return remains, err
}

func (t *Teardown) purges() bool {
	return t.Goal.Deleted() && t.Goal.Spec.DeletionPolicy == v1alpha1.DeletionPolicyPurge
}

// run goes backwards through the phases with their pre-delete hooks and custom resources, while all controllers still
// run. The other objects follow, then the post-delete hooks, and last what those may still need.
func (t *Teardown) run(ctx context.Context, b batch) (Remains, error) {
	type stage func() (Remains, error)
	objects := func(belongs func(manifest.ID, order.Position) bool) stage {
		return func() (Remains, error) { return t.removeAll(ctx, b, belongs) }
	}
	deleteHooks := func(phase int, at hooks.Stage) stage {
		return func() (Remains, error) { return t.deleteHooks(ctx, b.components[phase], at) }
	}
	var pre, post []stage
	for _, phase := range slices.Backward(slices.Sorted(maps.Keys(b.components))) {
		later := func(_ manifest.ID, at order.Position) bool { return at.Tier == order.TierCustom && at.Phase > phase }
		pre = append(pre, objects(later), deleteHooks(phase, hooks.Pre))
		post = append(post, deleteHooks(phase, hooks.Post))
	}
	unprotected := objects(func(id manifest.ID, _ order.Position) bool { return !order.Protected(id) })
	for _, next := range slices.Concat(pre, []stage{unprotected}, post) {
		left, err := next()
		if err != nil {
			return left, err
		} else if left.Any() {
			return t.passDeadWebhooks(ctx, b, left)
		}
	}
	return t.removeAll(ctx, b, func(manifest.ID, order.Position) bool { return true })
}

func (t *Teardown) deleteHooks(ctx context.Context, components []*release.Component, at hooks.Stage) (Remains, error) {
	var left Remains
	for _, c := range components {
		run := t.hooks.DeleteRun(c)
		if at == hooks.Post && run.Stage == hooks.Objects {
			run.Stage = hooks.Post
		}
		if run.Stage != at {
			continue
		}
		hold, err := t.hooks.AdvanceRun(ctx, c, run)
		if err != nil {
			return left, err
		} else if hold == nil {
			continue
		}
		message := "component " + c.Name + ": " + hold.Detail
		left.Waiting = append(left.Waiting, message)
		if hold.Reason != "" && left.Failure == nil {
			left.Failure = fault.Blockedf(hold.Reason, "%s; or go without hooks by deletionPolicy Orphan", message)
		}
	}
	return left, nil
}

// passDeadWebhooks is given what a batch waits for. A configuration that is to go anyway goes at once if its dead
// webhook refuses what comes before it.
func (t *Teardown) passDeadWebhooks(ctx context.Context, b batch, left Remains) (Remains, error) {
	webhooks, dead := t.NoteUnanswered(left.Waiting...)
	for _, webhook := range webhooks {
		left.Waiting = slices.Insert(left.Waiting, 0,
			"webhook "+webhook+" does not answer: if it stays down, set its failurePolicy to Ignore")
	}
	if len(dead) == 0 {
		return left, nil
	}
	t.Clock.WakeIn(apply.AdmissionLag)
	_, err := t.removeAll(ctx, b, func(id manifest.ID, _ order.Position) bool { return slices.Contains(dead, id) })
	return left, err
}
