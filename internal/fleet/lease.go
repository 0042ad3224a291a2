package fleet

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/operator"
)

// leasePatience leaves a standby time to take over, and allows for clocks that differ.
const leasePatience = 2 * time.Minute

// leaseRanOut reports whether the member's operator has stopped renewing its Lease since it was last asked. That
// proves nothing, as clocks differ and an operator may run without one, so it only calls for a probe.
func (d *delivery) leaseRanOut(ctx context.Context) (ranOut bool) {
	var leases coordinationv1.LeaseList
	err := d.client.List(ctx, &leases, client.MatchingFields{metav1.ObjectNameField: operator.Name})
	if err != nil {
		return false // A gate still asks.
	}
	asked, _ := time.Parse(time.RFC3339Nano, d.answer.bundle.Annotations[v1alpha1.FleetProbeAnnotation])
	var renewed time.Time
	for _, lease := range leases.Items {
		if at := lease.Spec.RenewTime; at != nil && at.After(renewed) {
			renewed = at.Time
		}
	}
	ranOut, d.lateLease = judgeLease(renewed, d.lateLease, asked, time.Now())
	return ranOut
}

// judgeLease is given the late time that it last returned. A Lease that is late at each look, and yet moves, is that
// of a member whose clock is slow.
func judgeLease(renewed, wasLate, asked, now time.Time) (ranOut bool, late time.Time) {
	if now.Sub(renewed) <= leasePatience {
		return false, time.Time{}
	}
	moves := !wasLate.IsZero() && !renewed.Equal(wasLate)
	return renewed.After(asked) && !moves, renewed
}
