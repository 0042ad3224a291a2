package rollout

import "fmt"

// keepCause enters the first failure in the open revision, where it outlasts a rollback. Members that fail later do
// not change it.
func (d *decision) keepCause() {
	history := d.progress.History
	if open := history.Open(); open == nil || open.Message != "" {
		return
	}
	for _, m := range d.Members {
		if m.failed() && m.touchedBy(d.progress.newest().Number) {
			history.Explain(fmt.Sprintf("stage %s, %s", m.Record.Stage, describe(m)))
			return
		}
	}
}
