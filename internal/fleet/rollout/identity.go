package rollout

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// identify tells the members from the clusters that leave, and finds those that the hub must keep away from.
func (d *decision) identify() (members, leaving []*Member) {
	names := map[types.UID][]string{}
	for _, m := range d.Members {
		if m.refusal = nil; m.Standing != Selected || !d.Fleet.DeletionTimestamp.IsZero() {
			leaving = append(leaving, m)
			continue
		}
		members = append(members, m)
		// The connections to a cluster that is listed twice do not come back at the same moment.
		id := cmp.Or(m.ClusterID, m.Record.ClusterID)
		names[id] = append(names[id], m.Name)
	}
	for _, m := range members {
		if m.Link != Live {
			continue
		}
		if m.Record.ClusterID != m.ClusterID && m.Record.ClusterID != "" { // It was rebuilt.
			m.Record, m.Attempt = v1alpha1.PlatformFleetMemberStatus{}, Attempt{}
		}
		m.Record.ClusterID = m.ClusterID
		m.refusal = d.refusal(m, names[m.ClusterID])
	}
	return members, leaving
}

func (d *decision) refusal(m *Member, names []string) *fault.Fault {
	switch {
	case len(names) > 1:
		return fault.Blockedf(v1alpha1.ReasonDuplicateCluster,
			"%s are one cluster, which is left as it is: remove all but one from the inventory",
			fault.Few(names, 3, " and "))
	case !m.Served && !d.installsOperator():
		return fault.Blockedf(v1alpha1.ReasonOperatorMissing,
			"the cluster has no PlatformBundle CRD: "+
				"install the operator there, or set spec.operator to have the hub do it")
	case m.Bundle == nil || m.Bundle.Stamp.Owner == d.Owner:
		return nil
	}
	return d.foreignBundle(m)
}

// installsOperator reports whether the spec asks for that, and the newest revision, if there is one, does too.
func (d *decision) installsOperator() bool {
	want, stored := d.Catalog.Want(d.progress.newest().Digest, "", nil)
	return d.Fleet.Spec.Operator != nil && (want.Operator || !stored)
}

// foreignBundle judges a bundle that lacks this fleet's stamp. One that another hub has taken from this one is not
// taken back under an adopt that was set all along, or the two would take turns for ever.
func (d *decision) foreignBundle(m *Member) *fault.Fault {
	owner, wasOurs := m.Bundle.Stamp.Owner, m.Record.Applied.BundleUID == m.Bundle.UID
	if wasOurs && owner == "" { // The stamp was edited away.
		return nil
	}
	if wasOurs && d.Fleet.Spec.Adopt {
		return fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"another hub has adopted PlatformBundle %s: to take it back, remove spec.adopt and then set it again",
			d.Fleet.Name)
	}
	m.Record.Revision, m.Record.Applied = 0, v1alpha1.MemberApplied{}
	if d.Fleet.Spec.Adopt {
		return nil
	}
	writer := "no fleet wrote"
	if hub, _, stamped := strings.Cut(owner, "/"); stamped {
		writer = "belongs to the fleet of another hub, whose kube-system has the UID " + fault.Clip(hub, 40)
	}
	return fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
		"the cluster has a PlatformBundle %s that %s: set spec.adopt to replace its spec", d.Fleet.Name, writer)
}

// catchUpRecord believes a stamp that is ahead of the record. Records are written late, and a renamed cluster has none.
func (d *decision) catchUpRecord(m *Member) {
	if !m.stampedBy(d.Owner) || m.Busy || !d.progress.knows(m.Bundle.Stamp.Revision) {
		return
	}
	stamp, record := m.Bundle.Stamp, &m.Record
	want, _ := d.Catalog.Want(stamp.Revision.Digest, m.Name, m.Labels)
	relabelled := stamp.Revision == m.has() && stamp.Content != record.Applied.Content && stamp.Content == want.Content
	if stamp.Revision.Number <= record.Revision && !relabelled {
		return
	}
	delivered := *m.Bundle
	if want.Content == stamp.Content {
		delivered.SpecDigest = want.Spec
	}
	want.Content = stamp.Content
	m.Delivered(Action{Revision: stamp.Revision, Labels: m.Labels}, want, &delivered, m.CheckedAt)
	record.State, record.Failing = "", false
	if record.PendingRevision < stamp.Revision.Number { // It has had that, and must not go back to it.
		record.PendingRevision = 0
	}
}
