package fleet

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/rollout"
)

// An action that does not get all the way is tried again after twice as long each time, within these bounds.
const (
	minRetry   = 50 * time.Millisecond
	maxWaiting = 3 * time.Second
	maxRetry   = 15 * time.Second
)

// deliveries carries out actions.
type deliveries struct {
	running *background[*delivery]
	// hub identifies the hub's own cluster.
	hub types.UID
	// issuer is that of the latest pass. It is nil while the fleet has no CA that can sign.
	issuer *authority.Issuer
}

// attempt tells one action from another, for the purpose of trying again.
type attempt struct {
	verb     rollout.Verb
	revision rollout.Ref
	content  string
	adopt    bool
}

// start begins the actions whose members are free, and returns when one that must wait is due.
func (d *deliveries) start(
	actions []rollout.Action, fleet *v1alpha1.PlatformFleet, r *roster, s *state, now time.Time,
) (next time.Time) {
	for _, action := range actions {
		c := r.byName[action.Member.Name]
		if action.Verb == rollout.Forget {
			r.forget(c)
			continue
		}
		if c.Busy {
			continue
		}
		want, _ := s.catalog.Want(action.Revision.Digest, c.Name, action.Labels)
		if due := c.due(attempt{action.Verb, action.Revision, want.Content, fleet.Spec.Adopt}, now); now.Before(due) {
			next = earliest(next, due)
			continue
		}
		c.Busy = true
		by := claim{
			fleet: fleet.Name, owner: s.Owner, adopt: fleet.Spec.Adopt,
			repeats: want.Content == c.Record.Applied.Content,
		}
		gated := c.Stage > 0 || fleet.Spec.GetStages()[0].Approval == v1alpha1.ApprovalManual
		d.running.begin(&delivery{
			Action: action, cluster: c, began: now, want: want, content: s.catalog.content(action.Revision.Digest),
			client: c.connection.Client(), clusterName: c.Name, clusterID: c.ClusterID, isHub: c.ClusterID == d.hub,
			claim: by, gated: gated, seen: c.bundle, applied: c.Record.Applied, issuer: d.issuer, home: s.Namespace,
			lateLease: c.lateLease,
		})
	}
	for _, c := range r.sorted {
		if c.answer != nil && now.Before(c.answer.at.Add(answerOutlasts)) {
			next = earliest(next, c.answer.at.Add(answerOutlasts))
		}
	}
	return next
}

// due returns when an action may begin. If that is now, it counts as begun.
func (c *cluster) due(a attempt, now time.Time) time.Time {
	if a != c.attempted {
		c.attempted, c.retryAt, c.retryAfter = a, time.Time{}, 0
	}
	if !now.Before(c.retryAt) && !c.pace.AllowN(now, 1) {
		c.retryAt = now.Add(time.Second)
	}
	return c.retryAt
}

// collect takes in the actions that have ended.
func (d *deliveries) collect(now time.Time) {
	for _, one := range d.running.takeEnded() {
		one.cluster.conclude(one, now)
	}
}

func (c *cluster) conclude(one *delivery, now time.Time) {
	if c.Busy = false; one.clusterID != c.Record.ClusterID { // It was rebuilt meanwhile.
		return
	}
	if one.answer != nil {
		c.answer, one.answer.cluster, one.answer.at = one.answer, one.clusterID, now
	}
	c.lateLease = one.lateLease
	if one.asked {
		c.AskedAt = one.began
	}
	limit := maxWaiting
	switch {
	case one.err != nil:
		c.Attempt, limit = rollout.Attempt{Fault: fault.From(member.Describe(one.err))}, maxRetry
	case one.waiting != "":
		c.Attempt = rollout.Attempt{Waiting: one.waiting, Probe: one.Probe}
	case one.overtaken:
	case one.Verb == rollout.Deliver:
		c.Delivered(one.Action, one.want, sightOf(one.answer.bundle), one.began)
		c.retryAfter = 0
		return
	case one.Verb == rollout.DeleteCopies:
		c.CopiesDeleted(one.Copies)
	}
	c.retryAfter = min(cmp.Or(2*c.retryAfter, minRetry), limit)
	c.retryAt = now.Add(c.retryAfter)
}
