package certs

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Round is the keeper's part in one pass: Begin, then Overlay for each object, then Finish.
type Round struct {
	Report
	keeper *Keeper
	record *store.Record
	plan   *order.Plan
	now    time.Time
	// preview means that nothing is written, so no server is waited for.
	preview bool

	issuers  []*issuer.Issuer
	injector *injector
}

// Report is what a round found.
type Report struct {
	issuer.Findings
	// Waiting names the objects outside the bundle that lack its CA.
	Waiting []string
	// Unsynced means that a watch has not started yet.
	Unsynced bool

	Certificates []v1alpha1.CertificateStatus
	Authority    *v1alpha1.AuthorityStatus
}

// Overlay returns what to lay over one of the bundle's objects, issuing a certificate if need be. actual may be nil.
func (r *Round) Overlay(
	ctx context.Context, object *manifest.Object, actual *live.Object,
) (overlay apply.Overlay, hold *issuer.Hold) {
	if len(object.Sites) > 0 {
		own := caller{id: object.ID, labels: object.Labels, Caller: object.Caller, live: actual, own: true}
		if overlay, hold = r.injector.caBundles(own); hold == nil && !r.preview {
			hold = r.injector.awaitServer(ctx, own)
		}
		if object.Injector != manifest.CAInjector {
			return overlay, hold
		}
	}
	for _, i := range r.issuers {
		for _, c := range i.Certificates {
			if c.Secret == object.ID {
				return r.secretData(ctx, i, c, object, actual)
			}
		}
	}
	overlay, hold = r.keeper.handovers.overlay(ctx, r.record, r.plan, object, actual)
	if hold != nil {
		r.WakeAt(r.now.Add(retryHandover))
	}
	return overlay, hold
}

func (r *Round) secretData(
	ctx context.Context, i *issuer.Issuer, c *issuer.Certificate, secret *manifest.Object, actual *live.Object,
) (apply.Overlay, *issuer.Hold) {
	content, hold := i.SecretData(c, issuer.Write{
		Type:    corev1.SecretType(manifest.Text(secret.Fields(), "type")),
		Creates: actual == nil, RolledOut: r.record.Complete,
	})
	if content.Because != "" {
		log.FromContext(ctx).Info("Issued a certificate", "certificate", c.Name, "because", content.Because)
	}
	return apply.Overlay{Data: content.Data}, hold
}

// Injections returns the objects outside the bundle that Finish would give the CA, and those that it would release.
func (r *Round) Injections() (given, released []manifest.ID) { return r.injector.preview() }

// Finish follows the rollout's writes. It injects into objects outside the bundle, and moves rotations on.
func (r *Round) Finish(ctx context.Context, changes Changes) error {
	k := r.keeper
	if err := k.secrets.observe(ctx, r.issuers, r.record, r.plan); err != nil {
		return err
	}
	outside := outsideCallers(k.cluster.Watches, r.record, r.plan, &r.Report)
	if len(outside.list) > 0 { // A watch may have shown one since Begin.
		if err := r.injector.takeOver(ctx, outside.list); err != nil {
			return err
		}
		if err := k.store.SaveCASecret(ctx, k.caSecret); err != nil {
			return err
		}
	}
	outside, err := r.injector.injectOutside(ctx, outside, changes)
	maps.DeleteFunc(k.lookout.ofCallers, func(id manifest.ID, _ *sighting) bool {
		return !slices.Contains(r.injector.unverified, id)
	})
	if err != nil || len(r.issuers) == 0 {
		return err
	}
	own := r.injector.catchUp(ctx)
	all := callers{list: slices.Concat(outside.list, own.list), unsure: outside.unsure || own.unsure}
	for _, i := range r.issuers {
		if i.Authority != nil && !r.Unsynced {
			r.advance(ctx, i, all)
		}
	}
	r.describe()
	if err := k.store.SaveCASecret(ctx, k.caSecret); err != nil {
		return err
	}
	if r.Fault != nil && r.Fault.Reason == v1alpha1.ReasonMeshRootConflict {
		k.caSecret = nil // The remedy may be to restore it, or to delete a Secret that nothing watches.
		r.WakeAt(r.now.Add(5 * time.Second))
	}
	return nil
}

// advance shows an issuer how far its roots have got, and has its servers looked at if it asks.
func (r *Round) advance(ctx context.Context, i *issuer.Issuer, all callers) {
	lookout := r.keeper.lookout
	if lookout.of(i).collect(r.now) {
		r.WakeAt(r.now) // A rotation that is requested may be free to start now.
	}
	progress := issuer.Progress{At: time.Now(), Unsure: all.unsure, Seen: lookout.latest(i)}
	if i.Rotating() {
		progress.Lagging = r.injector.lagging(i, all.list)
	}
	switch i.Advance(progress) {
	case issuer.ForgetSighting:
		lookout.forget(i)
	case issuer.LookAgain:
		r.WakeAt(lookout.lookAgain(ctx, i, r.injector.matcher, all.list, r.now))
	}
}

func (r *Round) describe() {
	for _, i := range r.issuers {
		r.Certificates = append(r.Certificates, i.CertificateStatuses()...)
		if i.Key == "" {
			r.Authority = i.AuthorityStatus()
		}
	}
	slices.SortFunc(r.Certificates, func(a, b v1alpha1.CertificateStatus) int {
		return strings.Compare(a.Name, b.Name)
	})
	slices.Sort(r.Warnings)
}
