package teardown

import (
	"context"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// removal is the end of one inventory entry.
type removal struct {
	decide.Leaving
	ref kube.Ref

	// Once it has run, the object is waited for, or left in place, each with the reason; or else it is gone.
	wait, left string
	// action and err are what a preview has found.
	action decide.Action
	err    error
}

// removeAll removes some of a batch wave by wave, and returns what the first unfinished wave waits for. An entry is
// forgotten only when its object is gone or left in place.
func (t *Teardown) removeAll(
	ctx context.Context, b batch, belongs func(manifest.ID, order.Position) bool,
) (Remains, error) {
	inventory, entries := t.Revisions.Inventory, maps.Clone(b.entries)
	maps.DeleteFunc(entries, func(id manifest.ID, at order.Position) bool {
		return inventory[id] == nil || !belongs(id, at)
	})
	before := len(inventory)
	defer func() {
		if len(inventory) < before {
			t.Claims.Set(t.Goal.Name, t.Revisions.IDs())
		}
	}()
	for _, wave := range order.Teardown(entries) {
		removals, err := t.each(ctx, wave, t.remove)
		if err != nil {
			return Remains{}, err
		}
		var left Remains
		for _, r := range removals {
			if r.wait != "" {
				left.Waiting = append(left.Waiting, r.Recorded.String()+" "+r.wait)
				continue
			}
			delete(inventory, r.Recorded.ID)
			t.Memory.Forget(r.Recorded.ID)
			b.done(r)
		}
		if left.Any() {
			t.Clock.WakeIn(execute.RecheckEvery)
			return left, nil
		}
	}
	return Remains{}, nil
}

// each prepares the removal of some entries, and calls do, concurrently, for those that take a request.
func (t *Teardown) each(
	ctx context.Context, ids []manifest.ID, do func(context.Context, *removal),
) ([]*removal, error) {
	removals := make([]*removal, len(ids))
	for i, id := range ids {
		r := &removal{Leaving: t.leaving(t.Revisions.Inventory[id])}
		removals[i] = r
		if action := decide.Removal(&r.Leaving); action.Verb == decide.Keep {
			r.left = action.Why
		} else if err := t.address(ctx, r); err != nil {
			return nil, err
		}
	}
	kube.Concurrently(removals, func(_ int, r *removal) {
		if r.ref.Name != "" {
			do(ctx, r)
		}
	})
	return removals, ctx.Err()
}

func (t *Teardown) leaving(entry *store.Entry) decide.Leaving {
	revisions, uninstall := t.Revisions, t.Goal.Deleted()
	return decide.Leaving{
		Bundle: t.Goal.Name, Recorded: entry, Uninstall: uninstall, Purge: t.purges(), Unproven: revisions.Unproven,
		Orphaned: revisions.Orphaned(entry), IsHook: !uninstall && revisions.Current.HasHook(entry.ID),
		ToCertManager: !uninstall && entry.Overlay != "" && revisions.Plan.LeavesToCertManager(entry.ID),
	}
}

// address finds the way to an entry's object. With none, the object went with its kind, unless the API is only down.
func (t *Teardown) address(ctx context.Context, r *removal) error {
	entry := r.Recorded
	kind := t.Cluster.Kind(entry.GroupKind()) // Not the pass's view: it may have changed the CRD since.
	if kind == nil {
		if err := t.Cluster.Discover(ctx, t.Clock.Now); err != nil {
			return err
		}
		kind = t.Cluster.Kind(entry.GroupKind())
	}
	switch {
	case kind != nil && kind.Namespaced != (entry.Namespace != ""): // It went with an earlier CRD of another scope.
	case kind != nil && len(kind.Served) > 0:
		r.ref = kind.Ref(kind.Nearest(entry.Version), entry.ID)
	case !entry.WasApplied():
	case kind != nil, t.Cluster.Silent(entry.Group):
		r.wait = "cannot be deleted while API group " + entry.Group + " does not serve it"
	}
	return nil
}

// decide returns the action for an object as it has been seen. It reads the object if it has not been.
func (t *Teardown) decide(ctx context.Context, r *removal) (_ decide.Action, err error) {
	if r.Live == nil { // A miss in the filtered cache does not prove absence.
		r.Live, err = t.Cluster.Find(ctx, r.ref)
	}
	r.Read = true
	if r.Live != nil && !r.Labelled() {
		r.HeldElsewhere = t.Claims.User(t.Goal.Name, func(held manifest.ID) bool { return held == r.Recorded.ID }) != ""
	}
	return decide.Removal(&r.Leaving), err
}

// remove changes nothing but r, and the cluster.
func (t *Teardown) remove(ctx context.Context, r *removal) {
	// What the cache has may be stale, which the delete's preconditions catch.
	r.Live, _ = t.Cluster.Watches.Get(r.ref.Target(), r.ref.Key())
	var err error
	for range 3 {
		var action decide.Action
		action, err = t.decide(ctx, r)
		if err == nil {
			err = t.carryOut(ctx, r, action)
		}
		if !apierrors.IsConflict(err) {
			break
		}
		r.Live = nil
	}
	if apierrors.IsNotFound(err) {
		// The kind is not served at that version, or not yet. The next look finds it under another, or finds it gone.
		err = errors.Join(err, t.Cluster.Discover(ctx, t.Clock.Now))
	}
	if err := t.excuse(r, err); err != nil {
		r.wait = "cannot be deleted: " + fault.Steady(err.Error())
	}
}

func (t *Teardown) carryOut(ctx context.Context, r *removal, action decide.Action) (err error) {
	entry := r.Recorded
	if r.Live != nil && entry.Is(manifest.Namespace) && !r.Labelled() {
		entry.Guest = true
	}
	switch action.Verb {
	case decide.Keep:
		r.left = action.Why
	case decide.Wait:
		r.wait = action.Why
	case decide.Update:
		bare := order.BareNamespace(entry.Name)
		_, err = apply.Send(ctx, t.Cluster,
			apply.Request{Bundle: r.Bundle, Object: bare, Ref: r.ref, Live: r.Live, Guest: true})
	case decide.Delete:
		err = t.delete(ctx, r)
	default:
	}
	return err
}

func (t *Teardown) delete(ctx context.Context, r *removal) (err error) {
	r.left, err = t.sheltered(ctx, r.Recorded.ID, r.Live)
	if r.left != "" || err != nil {
		return err
	}
	fields, err := t.Cluster.Delete(ctx, r.ref, r.Live.UID, r.Live.ResourceVersion)
	lingering := t.Cluster.Seen(r.ref, fields)
	// A Namespace goes last and cannot be called back, while any broken API in the cluster can hold it for ever.
	if lingering != nil && !r.Recorded.Is(manifest.Namespace) {
		r.wait = lingering.Health.Detail
	}
	return err
}

// excuse returns the error of a removal, unless it is a refusal that leaves nothing to wait for.
func (t *Teardown) excuse(r *removal, err error) error {
	switch {
	case apierrors.IsForbidden(err) && r.Live == nil && r.Recorded.UID == "":
		r.left = "the bundle is not known to have created it, and its ServiceAccount may not look"
	case apierrors.IsForbidden(err) && !r.Recorded.Held():
		r.left = "only Helm release " + r.Recorded.HelmRelease + " had it, and the bundle may not delete it"
	case apierrors.IsForbidden(err) && t.Cluster.NamespaceGone(r.Recorded.ID):
		// It has gone with its namespace, and so have the ServiceAccount's rights there.
	default:
		return err
	}
	return nil
}

// stranded warns of the CRDs that stay and have just lost their conversion webhook. Switching them to no conversion
// would make them readable, and wrong.
func (t *Teardown) stranded(r *removal) (warnings []string) {
	if !r.Recorded.Is(manifest.Service) || r.left != "" {
		return nil
	}
	for _, name := range t.Cluster.Watches.ConvertedBy(r.Recorded.ID) {
		warnings = append(warnings, fmt.Sprintf(
			"%s stays, but its conversion webhook went with %s: its objects may be unreadable until that is back",
			manifest.NewID(manifest.CRD, "", name), r.Recorded.ID))
	}
	return warnings
}
