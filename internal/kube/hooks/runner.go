package hooks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// Runner runs the hooks of one component.
type Runner struct {
	Cluster           *kube.Cluster
	Bundle, Component string
	// Holder returns the bundle whose inventory lists an object, if any.
	Holder func(manifest.ID) string
	// Redact blanks Secret values out of a text about an object.
	Redact func(*manifest.Object, string) string
	// Cause returns what a hook's Pods say, if anything.
	Cause func(context.Context, Question) string
	// Save stores the changes of a run.
	Save func(context.Context) error
}

// Hold is why a stage has not finished.
type Hold struct {
	// Detail names the hook and what is the matter.
	Detail string
	// Reason is set if a person must act.
	Reason v1alpha1.Reason
	// Pause is how long to leave the hook alone. Without one, a watch calls.
	Pause time.Duration
	// Explained means that Detail has the cause that the hook's Pods show.
	Explained bool
}

// Advance runs the hooks of a run's Pre or Post stage as far as they go. It returns nil when the stage is over.
func (r Runner) Advance(ctx context.Context, component *release.Component, run *Run) (*Hold, error) {
	hooks := component.HooksAt(run.event())
	for run.Next < len(hooks) {
		a := attempt{Runner: r, run: run, hook: hooks[run.Next]}
		if run.Failure != "" {
			return &Hold{Reason: v1alpha1.ReasonHookFailed, Detail: run.Failure}, a.discardFailed(ctx)
		}
		isNew := run.Started == ""
		hold, err := a.advance(ctx)
		a.explain(ctx, hold, isNew)
		if err != nil || hold != nil {
			return hold, err
		}
		if run.Failure == "" {
			run.Next, run.Started = run.Next+1, ""
		}
	}
	// As in Helm, nothing goes until the whole stage has succeeded: a Job needs the ServiceAccount that came before it.
	for _, hook := range slices.Backward(hooks) {
		if slices.Contains(hook.Policies, "hook-succeeded") {
			if err := (attempt{Runner: r, run: run, hook: hook}).discard(ctx); err != nil {
				return nil, fmt.Errorf("deleting hook %s: %w", hook.ID, err)
			}
		}
	}
	run.Stage, run.Next = run.Stage+1, 0
	return nil, nil
}

func (a attempt) hold(detail string) *Hold {
	detail = fmt.Sprintf("%s hook %s %s", a.run.event(), a.hook.ID, a.Redact(a.hook.Object, detail))
	return &Hold{Detail: fault.Clip(detail, 640)}
}
