package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/rbac"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// clearance is the part of the preflight that asks whether a bundle's account may do what the rollout takes.
type clearance struct {
	// current is the plan to check even if the reading changes nothing, or nil.
	current   *order.Plan
	authority *v1alpha1.ObjectReference
	// held lists, in no order, the objects that the bundle would delete if it no longer had them.
	held []manifest.ID
}

// permissions is what a clearance found, besides faults.
type permissions struct{ lacks string }

// clearance returns nil for a bundle that runs as the operator.
func (p *pass) clearance() *clearance {
	if p.cluster.Account == "" {
		return nil
	}
	c := &clearance{authority: p.bundle.Spec.GetAuthority().SecretRef.DeepCopy()}
	if p.record.Spec != p.spec || p.record.Lacks != "" {
		c.current = p.plan
	}
	for id, entry := range p.record.Inventory {
		if entry.UID != "" && !p.record.Orphaned(entry) && !entry.Protected && !order.Protected(id) {
			c.held = append(c.held, id)
		}
	}
	return c
}

func (c *clearance) check(ctx context.Context, s survey, r *reading) (*permissions, []*fault.Fault) {
	if c == nil {
		return &permissions{}, nil
	}
	checked := cmp.Or(r.Plan, c.current)
	if checked == nil {
		return nil, nil
	}
	dropped := slices.DeleteFunc(c.held, func(id manifest.ID) bool { return checked.Steps[id] != nil })
	slices.SortFunc(dropped, manifest.ID.Compare)
	rollout := rbac.Rollout{
		Plan: checked, Held: dropped, Authority: c.authority, References: slices.SortedFunc(maps.Keys(r.References), manifest.ID.Compare),
		Exists: func(id manifest.ID) bool { return s.applied[id] != "" || r.existing[id] },
	}
	missing, err := rbac.Missing(ctx, s.cluster, rollout)
	switch account := s.cluster.Account; {
	case err != nil:
		return nil, []*fault.Fault{fault.From(fmt.Errorf("checking the permissions of %s: %w", account, err))}
	case len(missing) == 0:
		return &permissions{}, nil
	case missing.Blocks(checked, account):
		return nil, []*fault.Fault{fault.Blockedf(v1alpha1.ReasonPermissionDenied,
			"%s lacks these permissions: %s. Grant them, or name another account in spec.serviceAccountRef", account, missing).Unabridged()}
	default:
		return &permissions{lacks: fmt.Sprintf("%s should be granted, for drift repair and uninstalling: %s", account, missing)}, nil
	}
}
