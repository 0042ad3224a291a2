package rollout

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// maxMessage is the bound of a member's and a problem's message in the CRDs.
const maxMessage = 1024

// health is a member's state, with its cause.
type health struct {
	state   v1alpha1.MemberState
	reason  v1alpha1.Reason
	message string
}

func healthOf(state v1alpha1.MemberState, f *fault.Fault) health {
	return health{state, f.Reason, f.Message}
}

func progressing(message string) health {
	return health{v1alpha1.MemberProgressing, v1alpha1.ReasonProgressing, message}
}

// judge records how a member is doing. changing says that it is being given something that it does not have.
func (d *decision) judge(m *Member, changing bool, timeout time.Duration) {
	record := &m.Record
	if m.Link == Connecting {
		record.State = cmp.Or(record.State, v1alpha1.MemberPending)
		return
	}
	h := d.observe(m, changing)
	if h.state == v1alpha1.MemberProgressing && d.timedOut(record, timeout) {
		h = health{v1alpha1.MemberFailed, v1alpha1.ReasonMemberTimedOut,
			fmt.Sprintf("not ready within %s: %s", timeout, h.message)}
	}
	out := h.state == v1alpha1.MemberUnreachable || h.state == v1alpha1.MemberSuspended && !d.isReady(m)
	record.Failing = out && m.failed() && !refused(record.Reason)
	d.set(m, h)
	if m.Link != Live || m.Bundle == nil {
		return
	}
	record.OperatorVersion = m.Bundle.OperatorVersion
	if d.isReady(m) && !changing && !m.Bundle.ReadyAt.Equal(record.BundleReadyAt) {
		// It was not ready in between, whether or not the hub saw that.
		record.BundleReadyAt, record.Since = new(m.Bundle.ReadyAt), d.since()
	}
}

func (d *decision) observe(m *Member, changing bool) health {
	bundle, attempt := m.Bundle, m.Attempt
	switch {
	case m.Link == Lost:
		return healthOf(v1alpha1.MemberUnreachable, m.Why)
	case m.refusal != nil:
		return healthOf(v1alpha1.MemberFailed, m.refusal)
	case bundle != nil && bundle.Suspended && d.silent(m):
		return health{v1alpha1.MemberSuspended, v1alpha1.ReasonSuspended, "the bundle is suspended, and " + noAnswer}
	case bundle != nil && bundle.Suspended:
		return health{v1alpha1.MemberSuspended, v1alpha1.ReasonSuspended,
			"the bundle is suspended in the cluster, so the hub leaves it alone: resume it there"}
	case bundle != nil && bundle.Deleting:
		return health{v1alpha1.MemberProgressing, v1alpha1.ReasonUninstalling,
			"the bundle was deleted in the cluster, and is written again once it is gone"}
	case attempt.Fault != nil && attempt.Fault.Class != fault.Transient:
		return healthOf(v1alpha1.MemberFailed, attempt.Fault)
	case attempt.Waiting != "":
		return progressing(attempt.Waiting)
	case !changing && m.Record.Revision == 0:
		return health{state: v1alpha1.MemberPending}
	case changing || !m.inSync(d.Owner):
		if attempt.Fault != nil {
			return healthOf(v1alpha1.MemberProgressing, attempt.Fault)
		}
		return progressing("the bundle is to be written")
	case bundle.Ready && d.silent(m):
		return progressing(noAnswer)
	case bundle.Ready:
		return health{state: v1alpha1.MemberReady}
	case bundle.Stalled:
		return health{v1alpha1.MemberFailed, bundle.Reason, bundle.Message}
	case bundle.Reason == "":
		return progressing("the operator in the cluster has not taken up the bundle: check that it runs")
	}
	return health{v1alpha1.MemberProgressing, bundle.Reason, bundle.Message}
}

func (d *decision) isReady(m *Member) bool {
	return m.inSync(d.Owner) && m.Bundle.Ready && !d.silent(m)
}

func (d *decision) timedOut(record *v1alpha1.PlatformFleetMemberStatus, timeout time.Duration) bool {
	if record.State == v1alpha1.MemberFailed {
		return record.Reason == v1alpha1.ReasonMemberTimedOut
	}
	return record.State == v1alpha1.MemberProgressing && d.reached(sinceOf(record).Add(timeout))
}

// refused reports whether a reason is one of those for which the hub keeps away from a member.
func refused(reason v1alpha1.Reason) bool {
	return reason == v1alpha1.ReasonDuplicateCluster || reason == v1alpha1.ReasonOperatorMissing
}

func (d *decision) set(m *Member, h health) {
	record := &m.Record
	if record.State != h.state || record.Since == nil {
		record.Since = d.since()
	}
	record.State, record.Reason, record.Message = h.state, h.reason, fault.Clip(h.message, maxMessage)
}

// since rounds as the API does, so that a record compares equal after a round trip.
func (d *decision) since() *metav1.MicroTime {
	return new(metav1.NewMicroTime(d.Now.Truncate(time.Microsecond)))
}

func sinceOf(record *v1alpha1.PlatformFleetMemberStatus) time.Time {
	if record.Since == nil {
		return time.Time{}
	}
	return record.Since.Time
}
