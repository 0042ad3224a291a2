// Package hooks runs a chart's hooks as Helm does, one at a time, and never waits for one.
package hooks

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// Event is what happens to a component.
type Event string

// The events, as Helm names them after "pre-" and "post-".
const (
	Install  Event = "install"
	Upgrade  Event = "upgrade"
	Rollback Event = "rollback"
	Delete   Event = "delete"
)

// Stage is how far a run has got.
type Stage int

// The stages, in order. They are stored.
const (
	Pre Stage = iota
	// Objects is the component's own turn, between its hooks.
	Objects
	Post
	Done
)

// At returns the name by which a hook asks for the Pre or Post stage of the event.
func (e Event) At(stage Stage) string {
	if stage == Pre {
		return "pre-" + string(e)
	}
	return "post-" + string(e)
}

// Run is the progress of one event of one component. It is part of the stored format.
type Run struct {
	// ID is written on each object that the run creates, so that after a crash it is not created again.
	ID    string `json:"id,omitempty"`
	Event Event  `json:"event,omitempty"`
	// Output is the digest of the component's objects and hooks.
	Output string `json:"output"`
	Stage  Stage  `json:"stage"`
	// Next counts the stage's hooks that have succeeded. Started is the UID of the one after them, once it is created.
	Next    int       `json:"next,omitempty"`
	Started types.UID `json:"started,omitempty"`
	// Failure says which hook failed, and why. Attempt counts the retries.
	Failure string `json:"failure,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	// Unready counts the component's objects that were not ready when the present post hook started.
	Unready int `json:"unready,omitempty"`
}

// NewRun starts a run. seed must tell it from every other run of the component, and be the same after a crash.
func NewRun(event Event, output, seed string) *Run {
	return &Run{ID: digest.Short([]byte(seed + output + string(event))), Event: event, Output: output}
}

// Skipped returns the run of a component whose objects were there already.
func Skipped(output string) *Run { return &Run{Output: output, Stage: Done} }

// SkipEmptyPre moves a new run past a Pre stage that has no hooks. The CRDs among the component's templates then keep
// their place before its workloads.
func (r *Run) SkipEmptyPre(component *release.Component) {
	if len(component.HooksAt(r.event())) == 0 {
		r.Stage = Objects
	}
}

// Retry lets a run that has failed go on from the hook that failed.
func (r *Run) Retry() {
	if r.Failure != "" {
		r.Failure, r.Started = "", ""
		r.Attempt++
	}
}

// Awaits reports whether the run's present hook is the given object, with its hook-run annotation, and has no result.
func (r *Run) Awaits(component *release.Component, id manifest.ID, annotation string) bool {
	hooks := component.HooksAt(r.event())
	return (r.Stage == Pre || r.Stage == Post) && r.Failure == "" && r.Next < len(hooks) && hooks[r.Next].ID == id &&
		strings.HasPrefix(annotation, r.mark()+"/")
}

func (r *Run) mark() string { return fmt.Sprintf("%s/%s/%d", r.ID, r.event(), r.Attempt) }

func (r *Run) event() string { return r.Event.At(r.Stage) }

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
