package certs

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// describe fills in the report's status, and asks for a pass at each time that it announces.
func (r *Round) describe() {
	for _, i := range r.issuers {
		for _, certificate := range i.certificates {
			status := v1alpha1.CertificateStatus{Name: certificate.Name}
			if s := r.secrets[certificate.Secret]; s.pair != nil && s.ours {
				status.ExpiresAt = stamp(s.pair.Chain[0].NotAfter)
				if i.Authority != nil {
					status.RenewsAt = r.announce(i.RenewalOf(s.pair, i.profile(certificate), r.now))
					r.announce(s.pair.Chain[0].NotAfter)
				}
			}
			r.Certificates = append(r.Certificates, status)
		}
		if i.key == "" {
			r.describeAuthority(i)
		}
	}
	slices.SortFunc(r.Certificates, func(a, b v1alpha1.CertificateStatus) int {
		return strings.Compare(a.Name, b.Name)
	})
	slices.Sort(r.Warnings)
}

func (r *Round) describeAuthority(i *issuer) {
	if i.Authority == nil {
		r.Authority = r.bundle.Status.Authority.DeepCopy() // It may be the last trace of a lost root.
		return
	}
	expiry := i.Active.NotAfter()
	r.Authority = &v1alpha1.AuthorityStatus{
		Stage: i.stage(), ExpiresAt: *stamp(expiry), WaitingFor: i.waitingFor, LastHandledRotation: i.Token,
	}
	if i.fleet != nil {
		r.describeMembership(i)
		return
	}
	if i.Declined && i.external() && i.Token == i.policy.Token {
		r.warn(fmt.Sprintf("%s rotates nothing while your own CA signs: put a new CA in %s",
			v1alpha1.RotateCAAnnotation, i.source))
	}
	old := i.RotatesAt(i.policy.Overlap)
	if i.Stage == v1alpha1.StageTrusting || old.IsZero() {
		return
	}
	switch due := r.announce(old); {
	case !i.external() && !i.policy.OnRequest:
		if i.Stage == v1alpha1.StageStable {
			r.Authority.RenewsAt = due
		}
	case r.now.Before(old):
	case i.external():
		r.warn(fmt.Sprintf("the CA in %s expires at %s: renew it", i.source, expiry.UTC().Format(time.RFC3339)))
	default:
		r.warn(fmt.Sprintf("the mesh's root expires at %s, and rotates only on request: set the annotation %s",
			expiry.UTC().Format(time.RFC3339), v1alpha1.RotateCAAnnotation))
	}
}

func (r *Round) announce(t time.Time) *metav1.Time {
	if t.After(r.now) {
		r.wakeAt(t)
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
