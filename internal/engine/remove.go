package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// removal is the end of one inventory entry.
type removal struct {
	entry *store.Entry
	ref   kube.Ref

	// Once it has run, the object is waited for, or left in place, each with the reason; or else it is gone.
	wait, left string
}

// teardown removes entries wave by wave, and returns what the first unfinished wave waits for. An entry is forgotten
// only when its object is gone or let go, and is then passed to done.
func (p *pass) teardown(ctx context.Context, entries map[manifest.ID]order.Position, purge bool, done func(*removal)) ([]string, error) {
	before := len(p.record.Inventory)
	defer func() {
		if len(p.record.Inventory) < before {
			p.unsaved = true
			p.claims.set(p.bundle.Name, p.inventory())
		}
	}()
	for _, wave := range order.Teardown(entries) {
		removals, err := p.removeWave(ctx, wave, purge)
		if err != nil {
			return nil, err
		}
		var waiting []string
		for _, r := range removals {
			if r.wait != "" {
				waiting = append(waiting, r.entry.String()+" "+r.wait)
				continue
			}
			delete(p.record.Inventory, r.entry.ID)
			delete(p.memos, r.entry.ID)
			done(r)
		}
		if len(waiting) > 0 {
			return waiting, nil
		}
	}
	return nil, nil
}

func (p *pass) removeWave(ctx context.Context, wave []manifest.ID, purge bool) ([]*removal, error) {
	removals := make([]*removal, len(wave))
	var jobs []func()
	for i, id := range wave {
		r := &removal{entry: p.record.Inventory[id]}
		removals[i] = r
		addressed, err := p.address(ctx, r)
		if err != nil {
			return nil, err
		} else if addressed {
			jobs = append(jobs, func() { p.remove(ctx, r, purge) })
		}
	}
	sideBySide(jobs)
	for _, r := range removals {
		if r.wait != "" {
			p.wakeIn(recheckEvery)
		}
	}
	return removals, ctx.Err()
}

// recheckEvery paces a removal that was refused, or whose end no watch may show.
const recheckEvery = 3 * time.Second

// address finds the way to an entry's object. With none, the object went with its kind, unless the API is only down.
func (p *pass) address(ctx context.Context, r *removal) (bool, error) {
	kind := p.cluster.Kind(r.entry.GroupKind()) // Not the pass's view: it may have changed the CRD since.
	if kind == nil {
		if err := p.cluster.Discover(ctx, p.now); err != nil {
			return false, err
		}
		kind = p.cluster.Kind(r.entry.GroupKind())
	}
	switch {
	case p.bundle.DeletionTimestamp.IsZero() && p.record.Current.HasHook(r.entry.ID):
		r.left = "it is a hook now"
	case p.bundle.DeletionTimestamp.IsZero() && r.entry.Overlay != "" && p.plan.LeavesToCertManager(r.entry.ID):
		r.left = "cert-manager renews it now"
	case r.entry.Orphan:
		r.left = "it was there before the revision that was rolled back"
	case p.record.Orphaned(r.entry):
		r.left = "its component's deletionPolicy is Orphan"
	case kind != nil && kind.Namespaced != (r.entry.Namespace != ""): // It went with an earlier CRD of another scope.
	case kind != nil && len(kind.Served) > 0:
		r.ref = kind.Ref(servedVersion(kind, r.entry.Version), r.entry.ID)
		return true, nil
	case r.entry.UID == "": // It was never applied.
	case kind != nil, p.cluster.Silent(r.entry.Group):
		r.wait = "cannot be deleted while API group " + r.entry.Group + " does not serve it"
	}
	return false, nil
}

// remove runs beside others, and changes nothing but r.
func (p *pass) remove(ctx context.Context, r *removal, purge bool) {
	// A miss in the filtered cache does not prove absence. A hit may be stale, which the delete's preconditions catch.
	object, _ := p.cluster.Watches.Get(r.ref.Target(), r.ref.Key())
	var err error
	for range 3 {
		if object == nil {
			if object, err = p.cluster.Find(ctx, r.ref); object == nil {
				break
			}
		}
		if err = p.removeObject(ctx, r, object, purge); !apierrors.IsConflict(err) {
			break
		}
		object = nil
	}
	if apierrors.IsNotFound(err) {
		// The kind is not served at that version, or not yet. The next look finds it under another, or finds it gone.
		err = errors.Join(err, p.cluster.Discover(ctx, p.now))
	}
	if err = p.excuse(r, object, err); err != nil {
		r.wait = "cannot be deleted: " + fault.Steady(err.Error())
	}
}

// excuse returns the error of a removal, unless it is a refusal that leaves nothing to wait for.
func (p *pass) excuse(r *removal, object *live.Object, err error) error {
	switch {
	case apierrors.IsForbidden(err) && object == nil && r.entry.UID == "":
		r.left = "the bundle is not known to have created it, and its account may not look"
	case apierrors.IsForbidden(err) && p.namespaceGone(r.entry.ID):
		// It has gone with its namespace, and so have the account's rights there.
	default:
		return err
	}
	return nil
}

// namespaceGone reports whether an object's Namespace, or the Namespace that it is, no longer exists.
func (p *pass) namespaceGone(id manifest.ID) bool {
	if id.Is(manifest.Namespace) {
		id.Namespace = id.Name
	}
	return id.Namespace != "" && p.cluster.Watches.Namespace(id.Namespace) == nil
}

func (p *pass) removeObject(ctx context.Context, r *removal, object *live.Object, purge bool) error {
	id := r.entry.ID
	namespace, spared := id.Is(manifest.Namespace), !purge && (order.Protected(id) || r.entry.Protected)
	switch labelled := object.MayBeOf(p.bundle.Name) && (object.Bundle == p.bundle.Name || !r.entry.Existed); {
	case namespace && !labelled:
		return p.leaveNamespace(ctx, r, object)
	case !labelled && object.UID != r.entry.UID:
		r.left = "it is not the object that the bundle created"
	case !labelled && p.claims.user(p.bundle.Name, func(held manifest.ID) bool { return held == id }) != "":
		r.left = "it now belongs to another bundle"
	case object.Deleting && (namespace || spared):
	case object.Deleting:
		r.wait = object.Health.Detail
	case object.Keep:
		r.left = "it is marked keep"
	case object.Paused && p.bundle.DeletionTimestamp.IsZero():
		r.left = "it is paused"
	case spared:
		r.left = "deleting it could lose data; delete it by hand if it is no longer needed"
	default:
		return p.deleteObject(ctx, r, object)
	}
	return nil
}

func (p *pass) deleteObject(ctx context.Context, r *removal, object *live.Object) (err error) {
	if r.left, err = p.sheltered(ctx, r.entry.ID, object); r.left != "" || err != nil {
		return err
	}
	fields, err := p.cluster.Delete(ctx, r.ref, object.UID, object.ResourceVersion)
	// A Namespace goes last and cannot be called back, while any broken API in the cluster can hold it for ever.
	if lingering := p.cluster.Seen(r.ref, fields); lingering != nil && !r.entry.Is(manifest.Namespace) {
		r.wait = lingering.Health.Detail
	}
	return err
}

// leaveNamespace takes back the labels and annotations that the bundle set as a guest.
func (p *pass) leaveNamespace(ctx context.Context, r *removal, object *live.Object) error {
	request := apply.Request{Bundle: p.bundle.Name, Object: order.BareNamespace(r.entry.Name), Ref: r.ref, Live: object, Guest: true}
	r.entry.Guest = true
	if object.Fingerprints[request.Manager()] == "" || object.Deleting {
		return nil
	}
	_, err := apply.Send(ctx, p.cluster, request)
	return err
}

// stranded warns of the CRDs that stay and have just lost their conversion webhook. Switching them to no conversion
// would make them readable, and wrong.
func (p *pass) stranded(r *removal) []string {
	if !r.entry.Is(manifest.Service) || r.left != "" {
		return nil
	}
	var warnings []string
	for _, name := range p.cluster.Watches.ConvertedBy(r.entry.ID) {
		warnings = append(warnings, fmt.Sprintf("%s stays, but its conversion webhook went with %s: its objects may be unreadable until that is back",
			manifest.NewID(manifest.CRD, "", name), r.entry.ID))
	}
	return warnings
}
