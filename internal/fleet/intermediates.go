package fleet

import (
	"cmp"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/rollout"
	"github.com/platformbundle/operator/internal/model/pki"
)

// intermediates keeps the Secret of each member that follows the fleet's CA. It works beside the deliveries, so that
// it waits for no stage, and no soak notices it.
type intermediates struct {
	running   *background[*grantWrite]
	byCluster map[*cluster]*intermediate
}

// intermediate is what is known of one member's Secret.
type intermediate struct {
	busy bool
	// tried is what the last look was for. Until that changes, the next is at dueAt, if that is set.
	tried      grantOccasion
	dueAt      time.Time
	retryAfter time.Duration
	// reported is the step in the bundle's status.
	reported int64

	granted pki.Terms
	failure string
}

// grantOccasion is all that, if it changes, calls for a look at the Secret, which is not watched.
type grantOccasion struct {
	edition authority.Edition
	bundle  types.UID
	recheck time.Time
}

// follows reports whether a cluster has the fleet's bundle, with spec.fleetAuthority.
func follows(bundle *member.Bundle, owner string) bool {
	return bundle != nil && bundle.FleetAuthority && stampOf(bundle.Annotations).Owner == owner
}

// observe returns the members as the lockstep sees them.
func (i *intermediates) observe(r *roster, owner string) []authority.Member {
	members := make([]authority.Member, 0, len(r.sorted))
	for _, c := range r.sorted {
		if c.Standing != rollout.Selected {
			continue
		}
		m := authority.Member{Name: c.Name}
		switch c.Link {
		case rollout.Connecting:
		case rollout.Lost:
			m.Sight = authority.Unreachable
		case rollout.Live:
			m.Sight, m.HasBundle, m.Follows = authority.Live, c.bundle != nil, follows(c.bundle, owner)
			m.Joining, m.InTurn = c.Busy && !m.Follows, c.Record.PendingRevision != 0
		}
		if m.HasBundle {
			m.Status, m.Settled = c.bundle.Status.Authority, c.Bundle.Ready || c.Bundle.Stalled
		}
		if known := i.byCluster[c]; known != nil && m.Follows {
			m.Granted, m.Failure = known.granted, known.failure
		}
		members = append(members, m)
	}
	return members
}

// start begins the looks that are due, and returns when the next is. issuer may be nil.
func (i *intermediates) start(
	issuer *authority.Issuer, r *roster, fleet, owner string, recheck, now time.Time,
) (next time.Time) {
	maps.DeleteFunc(i.byCluster, func(c *cluster, _ *intermediate) bool { return r.byName[c.Name] != c })
	for _, c := range r.sorted {
		if issuer == nil || c.Standing != rollout.Selected || c.Link != rollout.Live || !follows(c.bundle, owner) ||
			c.Record.Reason == v1alpha1.ReasonDuplicateCluster {
			continue
		}
		known := cmp.Or(i.byCluster[c], &intermediate{})
		if i.byCluster[c] = known; known.busy {
			continue
		}
		if !known.due(grantOccasion{issuer.Edition, c.bundle.UID, recheck}, c.bundle, now) {
			next = earliest(next, known.dueAt)
			continue
		}
		known.busy = true
		i.running.begin(&grantWrite{
			issuer: issuer, client: c.connection.Client(), cluster: c.Name, claim: claim{fleet: fleet, owner: owner},
			known: known,
		})
	}
	return next
}

// due reports whether the Secret is to be looked at now. A member that goes back a step has lost it.
func (k *intermediate) due(occasion grantOccasion, bundle *member.Bundle, now time.Time) bool {
	var reported int64
	if status := bundle.Status.Authority; status != nil && status.Fleet != nil {
		reported = status.Fleet.Step
	}
	due := occasion != k.tried || reported < k.reported || !k.dueAt.IsZero() && !now.Before(k.dueAt)
	k.tried, k.reported = occasion, reported
	return due
}

// collect takes in the looks that have ended.
func (i *intermediates) collect(now time.Time) {
	for _, write := range i.running.takeEnded() {
		known := write.known
		if known.busy = false; write.err == nil {
			known.granted, known.dueAt, known.failure, known.retryAfter = write.issuer.Terms, write.renewAt, "", 0
			continue
		}
		known.retryAfter = min(cmp.Or(2*known.retryAfter, minRetry), maxRetry)
		known.dueAt = now.Add(known.retryAfter)
		// What passes by itself is not worth a write of the status.
		if f := fault.From(member.Describe(write.err)); f.Class != fault.Transient || known.retryAfter > maxWaiting {
			known.failure = f.Message
		}
	}
}
