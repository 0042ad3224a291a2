package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const (
	maxProblems = 10
	// slowAfter is when what a progressing member waits for becomes worth showing on the fleet.
	slowAfter = 10 * time.Second
)

// bySeverity lists the states, worst first.
var bySeverity = []v1alpha1.MemberState{
	v1alpha1.MemberFailed, v1alpha1.MemberUnreachable, v1alpha1.MemberRemoving, v1alpha1.MemberSuspended,
	v1alpha1.MemberPending, v1alpha1.MemberProgressing,
}

// problems groups the members by what is wrong with them.
func (d *decision) problems() []v1alpha1.FleetProblem {
	groups := map[health][]string{}
	for _, m := range d.Members {
		record := &m.Record
		gone := m.Standing != Selected && record.State != v1alpha1.MemberRemoving
		if gone || record.Reason == "" ||
			record.Reason == v1alpha1.ReasonProgressing && !d.reached(sinceOf(record).Add(slowAfter)) {
			continue
		}
		cause := health{record.State, record.Reason, record.Message}
		groups[cause] = append(groups[cause], m.Name)
	}
	causes := slices.SortedFunc(maps.Keys(groups), func(a, b health) int {
		return cmp.Or(
			cmp.Compare(slices.Index(bySeverity, a.state), slices.Index(bySeverity, b.state)),
			cmp.Compare(len(groups[b]), len(groups[a])),
			cmp.Compare(groups[a][0], groups[b][0]))
	})
	var problems []v1alpha1.FleetProblem
	for _, cause := range causes[:min(len(causes), maxProblems)] {
		names := groups[cause]
		problems = append(problems, v1alpha1.FleetProblem{
			Reason: cause.reason, Message: cause.message, Count: int32(len(names)), Members: names[:min(len(names), 3)],
		})
	}
	return problems
}
