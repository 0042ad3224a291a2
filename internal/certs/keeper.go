// Package certs keeps a bundle's certificates valid and its CA published, from one pass to the next.
//
// It writes the bundle's own objects only through the overlays that it hands to the rollout, so that a caBundle
// arrives in its object's own apply.
package certs

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Options is what all keepers share.
type Options struct {
	Store *store.Store
	// DialCluster connects to a pod or a cluster IP, and DialURL to a host that a bundle names.
	DialCluster, DialURL Dialer
	// Wake asks for a pass of a bundle.
	Wake func(bundle string)
}

// Keeper is what is remembered of one bundle's certificates.
type Keeper struct {
	Options
	cluster *kube.Cluster

	caSecret  *store.CASecret
	secrets   map[manifest.ID]*secret
	sightings map[string]*sighting
	outsiders map[manifest.ID]*outsider
	kept      map[manifest.ID]kept
	// handedOver holds the hash of each Certificate whose Secret is prepared for it.
	handedOver map[manifest.ID]string
}

// NewKeeper makes no request.
func NewKeeper(options Options, c *kube.Cluster) *Keeper {
	return &Keeper{
		Options: options, cluster: c,
		secrets: map[manifest.ID]*secret{}, sightings: map[string]*sighting{}, outsiders: map[manifest.ID]*outsider{},
		kept: map[manifest.ID]kept{}, handedOver: map[manifest.ID]string{},
	}
}

// StartFrom spares the first round a read of the CA Secret, unless that is nil. Only an empty one may be kept for so
// long: should a CA be restored meanwhile, saving another fails with store.ErrStale before it is used.
func (k *Keeper) StartFrom(empty *store.CASecret) { k.caSecret = empty }

// Lose notes which of the operator's Secrets are gone. If one held the CA, the next round writes it again.
func (k *Keeper) Lose(gone func(types.UID) bool) {
	if k.caSecret != nil {
		k.caSecret.Lose(gone)
	}
}

// Round is the keeper's part in one pass: Begin, then Overlay for each object, then Finish.
type Round struct {
	*Keeper
	Report
	bundle *v1alpha1.PlatformBundle
	record *store.Record
	plan   *order.Plan
	now    time.Time
	// preview means that nothing of the round is written.
	preview bool

	issuers []*issuer
	// handouts holds, by the Secret of a mesh's CA, what the istiod beside it hands out.
	handouts map[manifest.ID]*handout
	// unsure means that some object that may hold the CA cannot be seen.
	unsure bool
}

// Report is what a round found.
type Report struct {
	// Fault stalls the bundle. If it is an Obstacle too, nothing new is rolled out.
	Fault    *fault.Fault
	Obstacle bool
	// Waiting names the objects outside the bundle that lack its CA.
	Waiting  []string
	Warnings []string
	// Unsynced means that a watch has not started yet.
	Unsynced bool
	// Next is when something falls due. It may be zero.
	Next time.Time

	Certificates []v1alpha1.CertificateStatus
	Authority    *v1alpha1.AuthorityStatus
}

// Begin brings the bundle's authorities up to date, and stores them. The plan is that of record.Current, or nil.
func (k *Keeper) Begin(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, record *store.Record, p *order.Plan, now time.Time,
) (*Round, error) {
	r, err := (&Round{Keeper: k, bundle: bundle, record: record, plan: p, now: now}).open(ctx)
	if err != nil || len(r.issuers) == 0 {
		return r, err
	}
	return r, r.Store.SaveCASecret(ctx, r.caSecret)
}

// Preview is Begin with no write. A CA that it has to make lasts as long as the keeper.
func (k *Keeper) Preview(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, record *store.Record, p *order.Plan, now time.Time,
) (*Round, error) {
	return (&Round{Keeper: k, bundle: bundle, record: record, plan: p, now: now, preview: true}).open(ctx)
}

func (r *Round) open(ctx context.Context) (*Round, error) {
	k, bundle, p := r.Keeper, r.bundle, r.plan
	if p == nil || len(p.Certificates) == 0 {
		clear(k.secrets)
		return r, nil
	}
	if k.caSecret == nil {
		var err error
		if k.caSecret, err = k.Store.LoadCASecret(ctx, bundle.Name); err != nil {
			return nil, err
		}
	}
	k.caSecret.Account = k.cluster.Account
	r.issuers = issuersOf(bundle, p.Certificates)
	if err := r.readSecrets(ctx); err != nil {
		return nil, err
	}
	for _, i := range r.issuers {
		if err := r.follow(ctx, i); err != nil {
			return nil, err
		}
		if i.Authority != nil {
			r.inherit(i)
			r.holdRoots(i)
		}
	}
	return r, nil
}

// Changes says what a round may do to objects outside the bundle, besides keeping their CA current.
type Changes struct {
	// Inject allows a first injection, and Release frees objects that are no targets any more.
	Inject, Release bool
	// Save stores the record, which lists an object before it is injected.
	Save func(context.Context) error
}

// Finish follows the rollout's writes. It injects into objects outside the bundle, and moves rotations on.
func (r *Round) Finish(ctx context.Context, changes Changes) error {
	if err := r.readSecrets(ctx); err != nil {
		return err
	}
	callers, err := r.injectOutside(ctx, changes)
	if err != nil || len(r.issuers) == 0 {
		return err
	}
	for _, c := range r.ownCallers() {
		callers = append(callers, r.catchUp(ctx, c))
	}
	for _, i := range r.issuers {
		switch {
		case i.Authority == nil || r.Unsynced:
		case i.fleet != nil:
			r.keepStep(ctx, i, callers)
		default:
			r.rotate(ctx, i, callers)
		}
	}
	r.describe()
	if err := r.Store.SaveCASecret(ctx, r.caSecret); err != nil {
		return err
	}
	if r.Fault != nil && r.Fault.Reason == v1alpha1.ReasonMeshRootConflict {
		r.caSecret = nil // The remedy may be to restore it, or to delete a Secret that nothing watches.
		r.wakeAt(r.now.Add(5 * time.Second))
	}
	return nil
}

func (r *Round) stall(f *fault.Fault, obstacle bool) {
	if r.Fault == nil {
		r.Fault = f
	}
	r.Obstacle = r.Obstacle || obstacle
}

func (r *Round) wakeAt(t time.Time) {
	if !t.IsZero() && (r.Next.IsZero() || t.Before(r.Next)) {
		r.Next = t
	}
}
