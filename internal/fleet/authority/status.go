package authority

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

const maxWaitingFor = 1024

// describe fills in the status and the warnings.
func (d *decision) describe(waitingFor string) {
	expiry := d.CA.Active.NotAfter()
	status := &v1alpha1.AuthorityStatus{
		Stage: d.Stage(), ExpiresAt: metav1.NewTime(expiry), LastHandledRotation: d.CA.Token,
		WaitingFor: fault.Clip(waitingFor, maxWaitingFor),
	}
	d.outcome.Status = status
	d.reached(expiry)
	d.warnOfSpec()
	d.warnOfMembers()
	if d.CA.Stage == trusting {
		return
	}
	old, at := d.CA.RotatesAt(d.policy.Overlap), expiry.UTC().Format(time.RFC3339)
	switch isOld := d.reached(old); {
	case !d.policy.External && !d.policy.OnRequest:
		if d.CA.Stage == stable {
			status.RenewsAt = new(metav1.NewTime(old.Truncate(time.Second)))
		}
	case !isOld:
	case d.policy.External:
		d.warnf("the CA in %s expires at %s: renew it", d.source(), at)
	default:
		d.warnf("the mesh's root expires at %s, and rotates only on request: %s", at, d.rotateCommand())
	}
}

func (d *decision) warnOfSpec() {
	if d.CA.Declined && d.policy.External && d.CA.Token == d.policy.Token {
		d.warnf("%s rotates nothing while your own CA signs: put a new CA in %s",
			v1alpha1.RotateCAAnnotation, d.source())
	}
	if d.Fleet.Spec.Bundle.Authority != nil && d.Move == stable {
		d.warnf("spec.bundle.authority signs nothing, as all members are under spec.authority: remove it")
	}
}

// warnOfMembers names those whose intermediate cannot be renewed. No stage may be waiting for them.
func (d *decision) warnOfMembers() {
	var names []string
	failure := ""
	for _, m := range d.Members {
		if m.Failure != "" && (failure == "" || m.Failure == failure) {
			names, failure = append(names, m.Name), m.Failure
		}
	}
	if failure != "" {
		d.warnf("the intermediate of %s cannot be kept up to date: %s", fault.Few(names, 3, ", "), failure)
	}
}

func (d *decision) warnf(format string, args ...any) {
	d.outcome.Warnings = append(d.outcome.Warnings, fmt.Sprintf(format, args...))
}
