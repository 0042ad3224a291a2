package fleet

import (
	"strconv"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/rollout"
)

// answerOutlasts is how long the answer to a request stands against a watch that has no such bundle. Only time tells
// a watch that lags from one that has seen the bundle come and go.
const answerOutlasts = 10 * time.Second

// cluster is a member, with the hub's way to it.
type cluster struct {
	rollout.Member
	access     *inventory.Access
	connection *member.Connection
	// unusable is why there is no connection.
	unusable *fault.Fault

	// bundle is what Sight.Bundle was made from.
	bundle *member.Bundle
	// answer is what the last request found, until the watch has caught up with it.
	answer *answer
	// lateLease is when its operator's Lease was renewed, if the last look found that long ago.
	lateLease time.Time

	// attempted is the action that is not tried again before retryAt.
	attempted  attempt
	retryAt    time.Time
	retryAfter time.Duration
	// pace bounds the requests to a member in which something keeps undoing them.
	pace *rate.Limiter
}

type answer struct {
	cluster types.UID
	// bundle is nil if there was none, and then gone is the one that the watch still had.
	bundle *member.Bundle
	gone   types.UID
	at     time.Time
}

func newCluster(name string) *cluster {
	// Nothing says what became of the copies and the operator while the hub was not looking.
	return &cluster{Member: rollout.Member{Name: name, Due: true}, pace: rate.NewLimiter(2, 20)}
}

func (c *cluster) observe(name string, now time.Time) {
	if c.connection == nil {
		c.Sight, c.bundle = rollout.Sight{Link: rollout.Lost, Why: c.unusable}, nil
		return
	}
	view := c.connection.View()
	switch view.State {
	case member.Connecting:
		c.Sight, c.bundle = rollout.Sight{Link: rollout.Connecting}, nil
	case member.Unreachable:
		c.Sight, c.bundle, c.answer = rollout.Sight{Link: rollout.Lost, Why: fault.From(view.Err)}, nil, nil
	case member.Live:
		bundle, known := view.Bundles[name], c.Bundle
		if c.answer != nil && c.answer.cluster == view.ID && c.answer.newerThan(bundle, now) {
			bundle = c.answer.bundle
		} else {
			c.answer = nil
		}
		if bundle != c.bundle {
			c.bundle, known = bundle, sightOf(bundle)
		}
		c.Sight = rollout.Sight{Link: rollout.Live, ClusterID: view.ID, Served: view.Served, Bundle: known}
	}
}

func (a *answer) newerThan(watched *member.Bundle, now time.Time) bool {
	switch {
	case a.bundle == nil:
		return watched != nil && watched.UID == a.gone
	case watched == nil || watched.UID != a.bundle.UID:
		return now.Before(a.at.Add(answerOutlasts))
	}
	order, err := resourceversion.CompareResourceVersion(a.bundle.ResourceVersion, watched.ResourceVersion)
	return err == nil && order > 0 || a.bundle.Generation > watched.Generation
}

func sightOf(bundle *member.Bundle) *rollout.Bundle {
	if bundle == nil {
		return nil
	}
	seen := &rollout.Bundle{
		UID: bundle.UID, Stamp: stampOf(bundle.Annotations), SpecDigest: bundle.SpecDigest,
		Suspended: bundle.Suspended, Deleting: bundle.Deleting, OperatorVersion: bundle.Status.OperatorVersion,
	}
	if probe := bundle.Annotations[v1alpha1.FleetProbeAnnotation]; probe != bundle.Status.LastHandledProbe {
		seen.Unanswered, _ = time.Parse(time.RFC3339Nano, probe) // What is no time is not the hub's question.
	}
	ready := meta.FindStatusCondition(bundle.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || bundle.Status.ObservedGeneration != bundle.Generation {
		return seen
	}
	seen.Ready, seen.ReadyAt = ready.Status == metav1.ConditionTrue, ready.LastTransitionTime
	seen.Stalled = meta.IsStatusConditionTrue(bundle.Status.Conditions, v1alpha1.ConditionStalled)
	seen.Reason, seen.Message = v1alpha1.Reason(ready.Reason), ready.Message
	return seen
}

func stampOf(annotations map[string]string) rollout.Stamp {
	// A number that was edited into something else counts as old, and is put back with the next write.
	number, _ := strconv.ParseInt(annotations[v1alpha1.FleetRevisionAnnotation], 10, 32)
	return rollout.Stamp{
		Owner: annotations[v1alpha1.FleetAnnotation], Content: annotations[v1alpha1.FleetContentAnnotation],
		Revision: rollout.Ref{Number: number, Digest: annotations[v1alpha1.FleetDigestAnnotation]},
	}
}

func annotationsOf(stamp rollout.Stamp) map[string]string {
	return map[string]string{
		v1alpha1.FleetAnnotation:         stamp.Owner,
		v1alpha1.FleetRevisionAnnotation: strconv.FormatInt(stamp.Revision.Number, 10),
		v1alpha1.FleetDigestAnnotation:   stamp.Revision.Digest,
		v1alpha1.FleetContentAnnotation:  stamp.Content,
	}
}
