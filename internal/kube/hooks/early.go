package hooks

import "github.com/platformbundle/operator/api/v1alpha1"

// Post hooks may start before their component's objects are ready, as those may be waiting for them. A hook may just as
// well need the objects, so its failure then counts only once they are all ready.

// NoteProgress takes in how many of the component's objects are not ready, and reports whether the run has changed. A
// hook that has failed runs again if they are fewer than when it started.
func (r *Run) NoteProgress(unready int) bool {
	running := r.Started != "" && r.Failure == ""
	if running || unready >= r.Unready {
		return false
	}
	r.Unready = unready
	r.Retry()
	return true
}

// Excuse turns the failure of a hook that started early into a wait.
func (r *Run) Excuse(hold *Hold) *Hold {
	if r.Unready == 0 || hold.Reason != v1alpha1.ReasonHookFailed {
		return hold
	}
	const again = ". It started before its component's objects were ready, and runs again when more of them are"
	return &Hold{Detail: hold.Detail + again, Pause: hold.Pause}
}
