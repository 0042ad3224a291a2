package engine

import (
	"slices"
	"time"
)

// A field is put back at once up to quickRepairs times within fightWindow. With the Events and the status write that
// come of it, a fight then costs under ten writes a minute.
const (
	quickRepairs = 6
	fightWindow  = time.Minute
	longestRest  = 5 * time.Minute
	// mostFights bounds memory where a writer changes ever new fields.
	mostFights = 32
)

// fight is the recent repairs of one field, changed by one manager.
type fight struct {
	field, message string
	repairs        []time.Time
	// rounds counts the rests in a row.
	rounds    int
	restUntil time.Time
}

func (m *memo) fight(found inspection) *fight {
	field := ""
	if !found.missing {
		field = found.changes[0].String()
	}
	if at := slices.IndexFunc(m.fights, func(f *fight) bool { return f.field == field }); at >= 0 {
		return m.fights[at]
	}
	m.fights = append(m.fights[max(len(m.fights)-mostFights+1, 0):], &fight{field: field})
	return m.fights[len(m.fights)-1]
}

func (f *fight) repaired(now time.Time) (first bool) {
	if now.After(f.restUntil.Add(fightWindow)) {
		f.rounds = 0 // Nobody undid the last one.
	}
	f.repairs = append(slices.DeleteFunc(f.repairs, func(t time.Time) bool { return now.Sub(t) > fightWindow }), now)
	if f.rounds > 0 || len(f.repairs) >= quickRepairs {
		f.restUntil = now.Add(min(fightWindow<<min(f.rounds, 3), longestRest))
		f.rounds++
	}
	return len(f.repairs) == 1 && f.rounds == 0
}

func (f *fight) lastRepair() time.Time {
	if len(f.repairs) == 0 {
		return time.Time{}
	}
	return f.repairs[len(f.repairs)-1]
}
