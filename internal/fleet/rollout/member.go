package rollout

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Standing is a cluster's place in the inventory.
type Standing int

const (
	// Selected is a member.
	Selected Standing = iota
	// Deselected is a cluster that is listed, and that the fleet's selector does not match.
	Deselected
	// Unlisted is a cluster that the inventory has no more.
	Unlisted
)

// Link is the state of the connection to a cluster.
type Link int

const (
	// Connecting means that nothing is known yet, either way.
	Connecting Link = iota
	// Live means that Sight is current.
	Live
	// Lost means that the cluster does not answer, or that its kubeconfig is refused.
	Lost
)

// Member is one cluster of a fleet.
type Member struct {
	Name     string
	Labels   map[string]string
	Standing Standing
	// Stage is the index of the first stage that selects it, or -1.
	Stage int
	Sight
	// Attempt is how the last action ended. Decide clears it when the member is given something else.
	Attempt Attempt
	// Busy is set while an action is under way.
	Busy bool
	// CheckedAt is when the last delivery that succeeded began.
	CheckedAt time.Time
	// Due asks for the copies, the operator and its Lease to be checked, as nothing watches them.
	Due bool
	// AskedAt is when the hub last wrote what only a running operator answers: a generation, or a probe.
	AskedAt time.Time
	// Record outlives the process, though its last changes may not.
	Record v1alpha1.PlatformFleetMemberStatus

	// refusal is why the hub writes nothing to the member, through no fault of a revision.
	refusal *fault.Fault
	// probe is set while a gate needs a fresh word from the member's operator.
	probe bool
}

// Sight is what the hub sees of a cluster.
type Sight struct {
	Link Link
	// Why explains a link that is Lost.
	Why       *fault.Fault
	ClusterID types.UID
	// Served reports whether the cluster has the PlatformBundle CRD.
	Served bool
	// Bundle is the one with the fleet's name, or nil.
	Bundle *Bundle
}

// Bundle is a member's PlatformBundle.
type Bundle struct {
	UID                 types.UID
	Stamp               Stamp
	SpecDigest          string
	Suspended, Deleting bool
	// Ready and Stalled are false while the status is of an earlier generation.
	Ready, Stalled  bool
	ReadyAt         metav1.Time
	Reason          v1alpha1.Reason
	Message         string
	OperatorVersion string
	// Unanswered is the time of a probe that the status does not answer yet, or zero.
	Unanswered time.Time
}

// Stamp is what the hub writes on a bundle, in the same request as its spec.
type Stamp struct {
	Owner    string
	Revision Ref
	Content  string
}

// Attempt is the end of an action that did not get all the way.
type Attempt struct {
	// Waiting says what the member has yet to do before it can be given its bundle.
	Waiting string
	Fault   *fault.Fault
	// Probe means that one is still owed.
	Probe bool
}

// Delivered records that a delivery, begun at a time, has left the member with a bundle.
func (m *Member) Delivered(action Action, want Want, bundle *Bundle, began time.Time) {
	record := &m.Record
	if record.Applied.Content != want.Content || record.Applied.SpecDigest != bundle.SpecDigest {
		record.BundleReadyAt = nil
	}
	if record.PendingRevision == action.Revision.Number {
		record.PendingRevision = 0
	}
	record.Revision = action.Revision.Number
	record.Applied = v1alpha1.MemberApplied{
		Digest: action.Revision.Digest, Labels: action.Labels, Content: want.Content,
		BundleUID: bundle.UID, SpecDigest: bundle.SpecDigest, Copies: union(record.Applied.Copies, want.Copies),
	}
	m.Attempt, m.CheckedAt, m.Due = Attempt{}, began, false
}

// CopiesDeleted records the end of a DeleteCopies.
func (m *Member) CopiesDeleted(copies []string) {
	m.Record.Applied.Copies, m.Attempt = without(m.Record.Applied.Copies, copies), Attempt{}
}

func (m *Member) has() Ref { return Ref{m.Record.Revision, m.Record.Applied.Digest} }

func (m *Member) stampedBy(owner string) bool {
	return m.Link == Live && m.Bundle != nil && m.Bundle.Stamp.Owner == owner
}

// inSync reports whether the bundle is as it was delivered.
func (m *Member) inSync(owner string) bool {
	applied := &m.Record.Applied
	return m.stampedBy(owner) && !m.Bundle.Deleting &&
		m.Bundle.Stamp.Content == applied.Content && m.Bundle.SpecDigest == applied.SpecDigest
}

// writable reports whether the hub may send the member anything now.
func (m *Member) writable() bool {
	return m.Link == Live && m.refusal == nil && (m.Bundle == nil || !m.Bundle.Suspended && !m.Bundle.Deleting)
}

// joiner reports whether there is nothing in the cluster that a delivery could disturb.
func (m *Member) joiner() bool { return m.Bundle == nil && m.Record.Revision == 0 }

func (m *Member) failed() bool {
	return m.refusal == nil && m.Record.State == v1alpha1.MemberFailed || m.Record.Failing
}

// touchedBy reports whether the member has a revision, or is being given it.
func (m *Member) touchedBy(number int64) bool {
	if pending := m.Record.PendingRevision; pending != 0 {
		return pending == number
	}
	return m.Record.Revision == number
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func without(all, some []string) []string {
	var rest []string
	for _, one := range all {
		if !slices.Contains(some, one) {
			rest = append(rest, one)
		}
	}
	return rest
}
