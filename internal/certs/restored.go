package certs

import (
	"crypto/x509"
	"slices"
)

// passOldCASecret brings forward an authority that was restored from a backup which is older than a rotation. It would
// sign again with a root that no client trusts any more. The status tells which root signs, by its expiry: an issued
// Secret alone could have been forged.
func (r *Round) passOldCASecret(i *issuer) {
	status := r.bundle.Status.Authority
	if i.key != "" || i.external() || status == nil || status.ExpiresAt.Time.Equal(i.Active.NotAfter()) {
		return
	}
	signs := func(root *x509.Certificate) bool { return status.ExpiresAt.Time.Equal(root.NotAfter) }
	live := r.recoverRoots(i)
	switch {
	case live == nil:
	case i.Next != nil && slices.ContainsFunc(i.Next.Roots, signs):
		i.Switch(r.now)
	case slices.ContainsFunc(live.Active.Roots, signs) && !slices.ContainsFunc(i.Published(), signs):
		i.Authority = live // Its key is lost.
	}
}
