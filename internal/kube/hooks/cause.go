package hooks

import (
	"context"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Question asks why a hook's Pods have not completed.
type Question struct {
	Hook manifest.ID
	// Attempt tells one run of the hook from another.
	Attempt string
	// New means that it has just been created. Failed means that it has ended, and may be deleted next.
	New, Failed bool
}

// explain adds the cause to the run's failure, or to the hold of a hook that is running.
func (a attempt) explain(ctx context.Context, hold *Hold, isNew bool) {
	failed, running := a.run.Failure != "", hold != nil && hold.Pause == 0
	if !Runs(a.hook.ID) || !failed && !running {
		return
	}
	cause := a.Cause(ctx, Question{Hook: a.hook.ID, Attempt: a.mark() + a.hook.ID.String(), New: isNew, Failed: failed})
	switch {
	case cause == "":
	case failed:
		a.run.Failure += ". The cause: " + cause
	default:
		hold.Detail, hold.Explained = hold.Detail+": "+cause, true
	}
}
