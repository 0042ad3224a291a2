package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/order"
)

func (s *seer) foreseePruning(ctx context.Context) (err error) {
	stale, leaving := s.obsolete()
	for _, phase := range slices.Backward(slices.Sorted(maps.Keys(leaving))) {
		for _, c := range leaving[phase] {
			s.listHooks("", c, s.deleteRun(c))
		}
	}
	ids := slices.Concat(order.Teardown(stale)...)
	changes, errs := make([]Change, len(ids)), make([]error, len(ids))
	var jobs []func()
	for i, id := range ids {
		r, addressed := &removal{entry: s.record.Inventory[id]}, false
		if s.record.Unproven {
			r = abandoned(r.entry)
		} else if addressed, err = s.address(ctx, r); err != nil {
			return err
		}
		jobs = append(jobs, func() { changes[i], errs[i] = s.foreseeRemoval(ctx, r, addressed) })
	}
	sideBySide(jobs)
	for i, change := range changes {
		if errs[i] != nil {
			s.forecast.Faults = append(s.forecast.Faults, fault.From(fmt.Errorf("reading %s: %w", ids[i], errs[i])))
		} else if change.Action != "" {
			s.forecast.Changes = append(s.forecast.Changes, change)
		}
	}
	return nil
}

// foreseeRemoval runs beside others. The change has no Action if the object is gone already, or never was the bundle's.
func (s *seer) foreseeRemoval(ctx context.Context, r *removal, addressed bool) (Change, error) {
	change := Change{ID: r.entry.ID, Version: r.entry.Version, Component: r.entry.Component}
	var err error
	if addressed {
		var object *live.Object
		if object, err = s.cluster.Find(ctx, r.ref); object != nil {
			err = s.removeObject(ctx, r, object, false)
		}
		err = s.excuse(r, object, err)
	}
	switch {
	case errors.Is(err, readonly.ErrDelete), r.wait != "":
		change.Action, change.Why = Prune, r.wait
	case errors.Is(err, readonly.ErrWrite):
		change.Action, change.Why = Update, "loses the labels and annotations that the bundle has set"
	case err != nil:
		return change, err
	case r.left != "":
		change.Action, change.Why = Keep, r.left
	}
	return change, nil
}
