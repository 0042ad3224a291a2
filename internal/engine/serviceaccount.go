package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/store"
)

// needsAccount refuses a bundle that would run as the operator where that is not allowed. One that is deleted may go
// if that takes no request for its objects.
func (e *Engine) needsAccount(bundle *v1alpha1.PlatformBundle, s *session) *fault.Fault {
	const rule = "this operator runs only bundles that name a ServiceAccount: set spec.serviceAccountRef"
	switch {
	case !e.RequireAccount || s.cluster.Account != "":
		return nil
	case bundle.DeletionTimestamp.IsZero():
		return fault.Invalidf(v1alpha1.ReasonServiceAccountRequired, rule)
	case bundle.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan,
		s.revisions.Plan == nil && len(s.revisions.Inventory) == 0:
		return nil
	}
	return fault.Invalidf(v1alpha1.ReasonServiceAccountRequired,
		rule+" to uninstall this one, or spec.deletionPolicy to Orphan")
}

// leftByAnother is state that an earlier bundle of the same name has left under another identity.
type leftByAnother struct{ *fault.Fault }

// report leaves that state alone even when the bundle is deleted.
func (l *leftByAnother) report(bundle *v1alpha1.PlatformBundle) Report {
	return Report{
		Verdict: VerdictOf(l.Fault), Status: *bundle.Status.DeepCopy(), Next: time.Now().Add(time.Minute),
		Uninstalled: !bundle.DeletionTimestamp.IsZero(),
	}
}

// checkHeritage keeps renders and CAs from passing between identities through the choice of a name. The weaker of the
// two could read the other's, or leave it a render to apply and a root that it holds a key under. It returns the CA
// Secret if it has found that empty.
func (e *Engine) checkHeritage(
	ctx context.Context, record *store.Record, bundle *v1alpha1.PlatformBundle, account string,
) (*store.CASecret, error) {
	if record.Found && record.BundleUID == bundle.UID {
		return nil, nil
	}
	owner := record.Account
	if !record.Found || owner == account {
		caSecret, err := e.Store.LoadCASecret(ctx, bundle.Name)
		if err != nil || len(caSecret.Authorities) == 0 {
			return caSecret, err
		}
		owner = caSecret.Account
	}
	if owner == account {
		return nil, nil
	}
	return nil, &leftByAnother{fault.Blockedf(v1alpha1.ReasonPermissionDenied,
		"namespace %s holds the state or the CA of an earlier bundle of this name, which ran as %s: "+
			"choose another name, or delete the Secrets there that are named platformbundle.%s.*, "+
			"or start under that identity and then change spec.serviceAccountRef",
		e.Store.Namespace(), cmp.Or(owner, "the operator"), bundle.Name)}
}
