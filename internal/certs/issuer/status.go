package issuer

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// CertificateStatuses describes the certificates, and asks for a pass at each time that it announces.
func (i *Issuer) CertificateStatuses() (statuses []v1alpha1.CertificateStatus) {
	for _, c := range i.Certificates {
		status := v1alpha1.CertificateStatus{Name: c.Name}
		if pair := c.Live.Pair; pair != nil && c.Live.Ours {
			status.ExpiresAt = stamp(pair.Chain[0].NotAfter)
			if i.Authority != nil {
				status.RenewsAt = i.announce(i.RenewalOf(pair, c.profile(i.Policy.Algorithm), i.in.Now))
				i.announce(pair.Chain[0].NotAfter)
			}
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// AuthorityStatus does the same for the bundle's own authority, and warns of a root that needs a person.
func (i *Issuer) AuthorityStatus() *v1alpha1.AuthorityStatus {
	if i.Authority == nil {
		return i.in.Bundle.Status.Authority.DeepCopy() // It may be the last trace of a lost root.
	}
	expiry := i.Active.NotAfter()
	status := &v1alpha1.AuthorityStatus{
		Stage: i.stage(), ExpiresAt: *stamp(expiry), WaitingFor: i.waitingFor, LastHandledRotation: i.Token,
	}
	if i.fleet != nil {
		i.describeMembership(status)
		return status
	}
	if i.Declined && i.Policy.External && i.Token == i.Policy.Token {
		i.found.Warnf("%s rotates nothing while your own CA signs: put a new CA in %s",
			v1alpha1.RotateCAAnnotation, i.source)
	}
	old := i.RotatesAt(i.Policy.Overlap)
	if i.Stage == v1alpha1.StageTrusting || old.IsZero() {
		return status
	}
	switch due := i.announce(old); {
	case !i.Policy.External && !i.Policy.OnRequest:
		if i.Stage == v1alpha1.StageStable {
			status.RenewsAt = due
		}
	case i.in.Now.Before(old):
	case i.Policy.External:
		i.found.Warnf("the CA in %s expires at %s: renew it", i.source, inUTC(expiry))
	default:
		i.found.Warnf("the mesh's root expires at %s, and rotates only on request: set the annotation %s",
			inUTC(expiry), v1alpha1.RotateCAAnnotation)
	}
	return status
}

func (i *Issuer) announce(t time.Time) *metav1.Time {
	if t.After(i.in.Now) {
		i.found.WakeAt(t)
	}
	return stamp(t)
}

// stamp rounds as the API does, so that a status compares equal after a round trip. It returns nil for zero.
func stamp(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return new(metav1.NewTime(t.Truncate(time.Second)))
}

func inUTC(t time.Time) string { return t.UTC().Format(time.RFC3339) }
