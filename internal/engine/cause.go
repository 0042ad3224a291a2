package engine

import "github.com/platformbundle/operator/internal/model/history"

// keepCause enters in the open revision why it is not ready, which outlasts its Pods. A failure's message gives way
// only to one that has the Pods' own cause. It is called before the revision is concluded.
func keepCause(ring history.Ring, found progress, explained bool) {
	failure, phase := found.failure(), found.unreadyPhase()
	switch {
	case failure != nil && (explained || failure.Reason != ring[0].Reason):
		ring.Explain(failure.Message)
	case failure != nil:
	case explained && phase != nil:
		ring.Explain(phase.Status.WaitingFor)
	default:
		ring.Explain("")
	}
}
