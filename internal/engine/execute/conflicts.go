package execute

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
)

// A field is put back at once up to quickRepairs times within conflictWindow. With the Events and the status write that
// come of it, a field conflict then costs under ten writes a minute.
const (
	quickRepairs   = 6
	conflictWindow = time.Minute
	longestRest    = 5 * time.Minute
	// mostConflicts bounds memory where a writer changes ever new fields.
	mostConflicts = 32
)

// fieldConflict is the recent repairs of one field, changed by one manager.
type fieldConflict struct {
	field, message string
	repairs        []time.Time
	// rounds counts the rests in a row.
	rounds    int
	restUntil time.Time
}

func (m *memo) conflict(found *decide.Difference) *fieldConflict {
	field := ""
	if !found.Missing {
		field = found.Changes[0].String()
	}
	at := slices.IndexFunc(m.conflicts, func(f *fieldConflict) bool { return f.field == field })
	if at >= 0 {
		return m.conflicts[at]
	}
	m.conflicts = append(m.conflicts[max(len(m.conflicts)-mostConflicts+1, 0):], &fieldConflict{field: field})
	return m.conflicts[len(m.conflicts)-1]
}

func (f *fieldConflict) repaired(now time.Time) (first bool) {
	if now.After(f.restUntil.Add(conflictWindow)) {
		f.rounds = 0 // Nobody undid the last one.
	}
	f.repairs = slices.DeleteFunc(f.repairs, func(t time.Time) bool { return now.Sub(t) > conflictWindow })
	f.repairs = append(f.repairs, now)
	if f.rounds > 0 || len(f.repairs) >= quickRepairs {
		f.restUntil = now.Add(min(conflictWindow<<min(f.rounds, 3), longestRest))
		f.rounds++
	}
	return len(f.repairs) == 1 && f.rounds == 0
}

func (f *fieldConflict) lastRepair() time.Time {
	if len(f.repairs) == 0 {
		return time.Time{}
	}
	return f.repairs[len(f.repairs)-1]
}

// stillContested keeps a conflict in the status for a moment after each slow repair, which will most likely be undone.
func (x *Executor) stillContested(m *memo) {
	for _, f := range m.conflicts {
		if f.rounds > 1 && x.Clock.Before(f.lastRepair().Add(10*time.Second)) {
			x.Found.Drifts = append(x.Found.Drifts, decide.Drift{Reason: v1alpha1.ReasonContested, Message: f.message})
		}
	}
}
