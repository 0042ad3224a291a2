package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/store"
)

// recheckCA paces the look at a CA that may have been restored, or have become valid. Nothing announces either.
const recheckCA = 5 * time.Second

// storedCA is the stored document of a fleet's CA.
type storedCA struct {
	authority.State
	// FleetUID and Account say for whom it was last used.
	FleetUID types.UID `json:"fleetUID"`
	Account  string    `json:"account,omitempty"`
}

// root runs the CA of spec.authority: it has package authority decide, stores the result, and keeps the members'
// intermediates.
type root struct {
	store         *store.Store
	intermediates *intermediates
	userCA        userCA
	// doubted is set when the Secret may have been deleted.
	doubted atomic.Bool

	// secret is nil until it is loaded. reloadAt is set while it is of no use.
	secret   *store.FleetCA
	reloadAt time.Time
	ca       storedCA
	// served is the last request for a rotation that must not be taken for a new one.
	served *string
}

func newRoot(lifetime context.Context, options *Options, wake func()) *root {
	return &root{store: options.Store, intermediates: &intermediates{
		running:   &background[*grantWrite]{lifetime: lifetime, leads: options.Leads, wake: wake},
		byCluster: map[*cluster]*intermediate{},
	}}
}

// pass returns a zero outcome for a fleet with no authority. Its stored CA stays as it is.
func (r *root) pass(
	ctx context.Context, fleet *v1alpha1.PlatformFleet, members *roster, owner string, recheck, now time.Time,
) (authority.Outcome, error) {
	r.intermediates.collect(now)
	if fleet.Spec.Authority == nil || !fleet.DeletionTimestamp.IsZero() {
		r.userCA.stop()
		r.secret, r.served = nil, nil
		return authority.Outcome{}, nil
	}
	if err := r.load(ctx, fleet, now); err != nil {
		return authority.Outcome{}, err
	}
	in := authority.Input{
		Fleet: fleet, Members: r.intermediates.observe(members, owner), Served: *r.served, Now: now,
		Secret: r.store.Namespace() + "/" + store.FleetCAName(fleet.Name),
	}
	var err error
	in.UserCA, err = r.userCA.read(fleet.Spec.Authority.SecretRef, members.watcher, r.store, now)
	switch {
	case errors.Is(err, inventory.ErrNotSynced):
		return authority.Outcome{}, err
	case err != nil:
		in.Unusable = fault.From(err)
	case r.ca.CA != nil && r.ca.FleetUID != fleet.UID && r.ca.Account != accountOf(fleet):
		// The choice of a name must not hand one identity the root of another.
		r.reloadAt = earliest(r.reloadAt, now.Add(recheckCA))
		in.Unusable = fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"Secret %s holds the CA of an earlier fleet of this name, which had another serviceAccountRef: "+
				"use that one, or delete the Secret for a new root", in.Secret)
	}
	outcome, err := authority.Decide(in, &r.ca.State)
	if err == nil && outcome.Issuer != nil {
		err = r.save(ctx, fleet)
	}
	if err != nil {
		return authority.Outcome{}, err
	}
	if outcome.Lost {
		r.reloadAt = earliest(r.reloadAt, now.Add(recheckCA))
	}
	next := r.intermediates.start(outcome.Issuer, members, fleet.Name, owner, recheck, now)
	outcome.Next = earliest(outcome.Next, next, r.reloadAt, r.userCA.reparseAt)
	return outcome, nil
}

// load reads the CA at first, and again while it is of no use. It has one that was deleted written again.
func (r *root) load(ctx context.Context, fleet *v1alpha1.PlatformFleet, now time.Time) error {
	if status := fleet.Status.Authority; status != nil {
		r.served = new(status.LastHandledRotation)
	} else if r.served == nil { // The annotation may be years old, and come from a backup.
		r.served = new(fleet.Annotations[v1alpha1.RotateCAAnnotation])
	}
	fresh := r.secret == nil || !r.reloadAt.IsZero() && !now.Before(r.reloadAt)
	if !r.doubted.Swap(false) && !fresh {
		return nil
	}
	secret, err := r.store.LoadFleetCA(ctx, fleet.Name)
	if err != nil {
		r.doubted.Store(true)
		return err
	}
	var loaded storedCA
	if json.Unmarshal(secret.Data, &loaded) == nil && loaded.Whole() { // The error might quote a key.
		r.ca = loaded
	} else if fresh {
		r.ca = storedCA{}
	}
	r.secret, r.reloadAt = secret, time.Time{}
	return nil
}

func (r *root) save(ctx context.Context, fleet *v1alpha1.PlatformFleet) error {
	r.ca.FleetUID, r.ca.Account, r.reloadAt = fleet.UID, accountOf(fleet), time.Time{}
	data, err := json.Marshal(r.ca)
	if err != nil {
		return fmt.Errorf("encoding the fleet's CA: %w", err)
	}
	return r.store.SaveFleetCA(ctx, r.secret, data)
}
