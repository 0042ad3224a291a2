package fleet

import (
	"errors"
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/store"
)

// userCA follows the Secret in spec.authority.secretRef, as the fleet's identity.
type userCA struct {
	watch *inventory.SecretWatch
	// signer, or else problem, is what that version of the Secret holds until reparseAt.
	version   string
	signer    *pki.Signer
	problem   error
	reparseAt time.Time
}

// read returns nil for no reference.
func (u *userCA) read(
	ref *v1alpha1.ObjectReference, as *inventory.Watcher, state *store.Store, now time.Time,
) (*pki.Signer, error) {
	if ref == nil || u.watch != nil && (u.watch.Ref != *ref || u.watch.Watcher != as) {
		u.stop()
	}
	if ref == nil {
		return nil, nil
	}
	id := manifest.NewID(manifest.Secret, ref.Namespace, ref.Name)
	invalid := func(problem string) error {
		return fault.Blockedf(v1alpha1.ReasonAuthorityInvalid, "the CA in %s %s", id, problem)
	}
	if state.Reserved(id) {
		return nil, invalid("is part of the operator's state, which no fleet may read: name another Secret")
	}
	if u.watch == nil {
		u.watch = as.WatchSecret(*ref)
	}
	secret, err := u.watch.Get()
	if err != nil || secret.Version == "" {
		u.version, u.reparseAt = "", time.Time{}
	}
	switch {
	case errors.Is(err, inventory.ErrNotSynced):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("listing and watching %s, the fleet's CA: %w", id, err)
	case secret.Version == "":
		return nil, invalid("does not exist on the hub: create it, or correct its name")
	case secret.Version != u.version || !now.Before(u.reparseAt):
		u.version, u.reparseAt = secret.Version, now.Add(recheckCA)
		if u.signer, u.problem = pki.ParseSigner(secret.Data, now); u.problem == nil {
			u.reparseAt = u.signer.NotAfter().Add(time.Second)
		}
	}
	if u.problem != nil {
		return nil, invalid(u.problem.Error() + "; put a valid CA there. Members keep their intermediates until then")
	}
	return u.signer, nil
}

func (u *userCA) stop() {
	if u.watch != nil {
		u.watch.Stop()
	}
	*u = userCA{}
}
