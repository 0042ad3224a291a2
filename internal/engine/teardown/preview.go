package teardown

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
)

// Preview returns what pruning would do, in order, and a fault for each object that cannot be read.
func (t *Teardown) Preview(ctx context.Context) (changes []decide.Change, faults []*fault.Fault, _ error) {
	stale, _ := t.Revisions.Obsolete()
	removals, err := t.each(ctx, slices.Concat(order.Teardown(stale)...), func(ctx context.Context, r *removal) {
		action, err := t.decide(ctx, r)
		r.action, r.err = action, t.excuse(r, err)
	})
	for _, r := range removals {
		entry, action := r.Recorded, r.action
		switch {
		case r.err != nil:
			faults = append(faults, fault.From(fmt.Errorf("reading %s: %w", entry.ID, r.err)))
			continue
		case r.left != "":
			action = decide.Action{Verb: decide.Keep, Why: r.left}
		case r.wait != "", action.Verb == decide.Wait:
			action = decide.Action{Verb: decide.Delete, Why: cmp.Or(r.wait, action.Why)}
		case action.Verb == "", action.Verb == decide.None: // It is gone already, or never was the bundle's.
			continue
		}
		changes = append(changes, decide.Change{
			Action: action.Verb, Why: action.Why, ID: entry.ID, Version: entry.Version, Component: entry.Component,
		})
	}
	return changes, faults, err
}
