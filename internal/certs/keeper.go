// Package certs keeps a bundle's certificates valid and its CA published, from one pass to the next.
//
// Package issuer decides. This one reads for it, and acts: a secretReader shows it the Secrets, a lookout the servers,
// and an injector takes its roots to objects outside the bundle. A Round puts these in order.
//
// The bundle's own objects are written only through the overlays that a Round hands to the rollout, so that a caBundle
// arrives in its object's own apply.
package certs

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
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
	store   *store.Store
	cluster *kube.Cluster

	caSecret  *store.CASecret
	secrets   *secretReader
	lookout   *lookout
	handovers *handovers
	outsiders outsiders
}

// NewKeeper makes no request.
func NewKeeper(options Options, c *kube.Cluster) *Keeper {
	return &Keeper{
		store: options.Store, cluster: c,
		secrets: &secretReader{cluster: c, reserved: options.Store.Reserved, contents: map[watched]*content{}},
		lookout: &lookout{
			prober: prober{cluster: c, dialCluster: options.DialCluster, dialURL: options.DialURL},
			wake:   options.Wake, sightings: map[string]*sighting{}, ofCallers: map[manifest.ID]*sighting{},
		},
		handovers: &handovers{cluster: c, kept: map[manifest.ID]kept{}, prepared: map[manifest.ID]string{}},
		outsiders: outsiders{},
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

// Begin brings the bundle's authorities up to date, and stores them. The plan is that of record.Current, or nil.
func (k *Keeper) Begin(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, record *store.Record, p *order.Plan, now time.Time,
) (*Round, error) {
	r, err := k.open(ctx, record, issuer.Inputs{Bundle: bundle, Plan: p, Now: now})
	if err != nil || len(r.issuers) == 0 {
		return r, err
	}
	return r, k.store.SaveCASecret(ctx, k.caSecret)
}

// Preview is Begin with no write. A CA that it has to make lasts as long as the keeper.
func (k *Keeper) Preview(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, record *store.Record, p *order.Plan, now time.Time,
) (*Round, error) {
	return k.open(ctx, record, issuer.Inputs{Bundle: bundle, Plan: p, Now: now, Preview: true})
}

func (k *Keeper) open(ctx context.Context, record *store.Record, in issuer.Inputs) (*Round, error) {
	r := &Round{keeper: k, record: record, plan: in.Plan, now: in.Now, preview: in.Preview}
	if in.Plan != nil && len(in.Plan.Certificates) > 0 {
		if err := k.loadCASecret(ctx, in.Bundle.Name); err != nil {
			return nil, err
		}
		in.CASecret = k.store.Namespace() + "/" + store.CASecretName(in.Bundle.Name)
		r.issuers = issuer.All(in, &r.Findings)
	}
	r.injector = &injector{
		matcher: matcher{bundle: in.Bundle.Name, issuers: r.issuers, found: &r.Findings},
		cluster: k.cluster, outsiders: k.outsiders, lookout: k.lookout,
		record: record, plan: in.Plan, now: in.Now, report: &r.Report,
	}
	if err := k.secrets.observe(ctx, r.issuers, record, in.Plan); err != nil {
		return nil, err
	}
	for _, i := range r.issuers {
		look, err := i.Follow(k.caSecret.Authorities, k.lookout.latest(i), k.secrets.unwatched(ctx))
		if err != nil {
			return nil, err
		}
		if look == issuer.ForgetSighting {
			k.lookout.forget(i)
		}
	}
	if len(r.issuers) > 0 {
		if err := r.injector.takeOver(ctx, r.injector.expectedCallers()); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (k *Keeper) loadCASecret(ctx context.Context, bundle string) (err error) {
	if k.caSecret == nil {
		if k.caSecret, err = k.store.LoadCASecret(ctx, bundle); err != nil {
			return err
		}
	}
	k.caSecret.Account = k.cluster.Account
	return nil
}

// Release takes the bundle's CA out of every outside object, and drops them from the record.
func (k *Keeper) Release(ctx context.Context, record *store.Record) error {
	return k.outsiders.release(ctx, k.cluster, record, nil)
}
