package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// retirement is the end of some or all of a bundle's objects, with the delete hooks of the components that go.
type retirement struct {
	entries map[manifest.ID]order.Position
	// components holds those that go, by the index of their phase.
	components map[int][]*release.Component
	purge      bool
	done       func(*removal)
}

// remains is what a retirement waits for.
type remains struct {
	waiting []string
	failure *fault.Fault
}

func (r remains) any() bool { return len(r.waiting) > 0 }

// leaving returns the components, as they were last rolled out, whose delete hooks are due if they go. stays is nil
// when the whole bundle goes.
func (p *pass) leaving(stays *order.Plan) map[int][]*release.Component {
	found, seen := map[int][]*release.Component{}, map[string]bool{}
	for _, stored := range []*release.Release{p.record.Current, p.record.Previous} {
		for phase, c := range stored.Components() {
			if seen[c.Name] {
				continue
			}
			seen[c.Name] = true
			if p.installedByUs(c) && !slices.Contains(p.record.Orphans, c.Name) && !continues(c, stays) {
				found[phase] = append(found[phase], c)
			}
		}
	}
	return found
}

// installedByUs is false for a component that was to be adopted and whose turn never came: it is still another's.
func (p *pass) installedByUs(c *release.Component) bool {
	run := p.record.Runs[c.Name]
	return run != nil && (run.Event != "" || slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool {
		entry := p.record.Inventory[o.ID]
		return entry != nil && entry.UID != "" && !entry.Guest
	}))
}

// retire goes backwards through the phases with their pre-delete hooks and custom resources, while all controllers
// still run. The other objects follow, then the post-delete hooks, and last what those may still need.
func (p *pass) retire(ctx context.Context, r retirement) (remains, error) {
	phases := slices.Sorted(maps.Keys(r.components))
	slices.Reverse(phases)
	part := func(belongs func(manifest.ID, order.Position) bool) (remains, error) {
		entries := maps.Clone(r.entries)
		maps.DeleteFunc(entries, func(id manifest.ID, at order.Position) bool { return p.record.Inventory[id] == nil || !belongs(id, at) })
		waiting, err := p.teardown(ctx, entries, r.purge, r.done)
		return remains{waiting: waiting}, err
	}
	var stages []func() (remains, error)
	for _, phase := range phases {
		stages = append(stages,
			func() (remains, error) {
				return part(func(_ manifest.ID, at order.Position) bool { return at.Tier == order.TierCustom && at.Phase > phase })
			},
			func() (remains, error) { return p.deleteHooks(ctx, r.components[phase], hooks.Pre) })
	}
	stages = append(stages, func() (remains, error) {
		return part(func(id manifest.ID, _ order.Position) bool { return !order.Protected(id) })
	})
	for _, phase := range phases {
		stages = append(stages, func() (remains, error) { return p.deleteHooks(ctx, r.components[phase], hooks.Post) })
	}
	for _, stage := range stages {
		if left, err := stage(); err != nil {
			return left, err
		} else if left.any() {
			return p.passDeadWebhooks(ctx, r, left)
		}
	}
	return part(func(manifest.ID, order.Position) bool { return true })
}

func (p *pass) deleteHooks(ctx context.Context, components []*release.Component, stage hooks.Stage) (remains, error) {
	var left remains
	for _, c := range components {
		run := p.deleteRun(c)
		if stage == hooks.Post && run.Stage == hooks.Objects {
			run.Stage = hooks.Post
		}
		if run.Stage != stage {
			continue
		}
		hold, err := p.advanceRun(ctx, c, run)
		if err != nil {
			return left, err
		} else if hold == nil {
			continue
		}
		message := "component " + c.Name + ": " + hold.Detail
		if left.waiting = append(left.waiting, message); hold.Reason != "" && left.failure == nil {
			left.failure = fault.Blockedf(hold.Reason, "%s; or go without hooks by deletionPolicy %s", message, v1alpha1.DeletionPolicyOrphan)
		}
	}
	return left, nil
}
