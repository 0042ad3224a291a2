package prepare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/rbac"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// rbacCheck is the part of the preflight that asks whether a bundle's ServiceAccount may do what the rollout takes.
type rbacCheck struct {
	// current is the plan to check even if the build changes nothing, or nil.
	current   *order.Plan
	authority *v1alpha1.ObjectReference
	// held lists, in no order, the objects that the bundle would delete if it no longer had them.
	held []manifest.ID
}

// newRBACCheck returns nil for a bundle that runs as the operator.
func newRBACCheck(cluster *kube.Cluster, goal revision.Goal, revisions *revision.Revisions) *rbacCheck {
	if cluster.Account == "" {
		return nil
	}
	c := &rbacCheck{authority: goal.Spec.GetAuthority().SecretRef.DeepCopy()}
	if goal.Spec.FleetAuthority {
		c.authority = &v1alpha1.ObjectReference{Namespace: v1alpha1.IntermediateNamespace, Name: goal.Name}
	}
	if revisions.Spec != goal.Digest || revisions.Lacks != "" {
		c.current = revisions.Plan
	}
	for id, entry := range revisions.Inventory {
		if entry.UID != "" && !revisions.Orphaned(entry) && !entry.Protected && !order.Protected(id) {
			c.held = append(c.held, id)
		}
	}
	return c
}

// run returns Build.Lacks, and the faults.
func (c *rbacCheck) run(ctx context.Context, owners ownershipCheck, r *Build) (*string, []*fault.Fault) {
	if c == nil {
		return new(""), nil
	}
	checked := cmp.Or(r.Output.Plan, c.current)
	if checked == nil {
		return nil, nil
	}
	dropped := slices.DeleteFunc(c.held, func(id manifest.ID) bool { return checked.Steps[id] != nil })
	slices.SortFunc(dropped, manifest.ID.Compare)
	missing, err := rbac.Missing(ctx, owners.cluster, rbac.Rollout{
		Plan: checked, Held: dropped, Authority: c.authority,
		References: slices.SortedFunc(maps.Keys(r.References), manifest.ID.Compare),
		Exists:     func(id manifest.ID) bool { return owners.applied[id] != "" || r.Output.Existing[id] },
	})
	account := owners.cluster.Account
	switch {
	case err != nil:
		return nil, []*fault.Fault{fault.From(fmt.Errorf("checking the permissions of %s: %w", account, err))}
	case len(missing) == 0:
		return new(""), nil
	case missing.Blocks(checked, account):
		return nil, []*fault.Fault{fault.Blockedf(v1alpha1.ReasonPermissionDenied,
			"%s lacks these permissions: %s. Grant them, or name another ServiceAccount in spec.serviceAccountRef",
			account, missing).Unabridged()}
	}
	return new(fmt.Sprintf("%s should be granted, for drift repair and uninstalling: %s", account, missing)), nil
}
