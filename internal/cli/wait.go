package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

// The defaults of --timeout.
const (
	rolloutTimeout = 30 * time.Minute
	answerTimeout  = time.Minute
)

var errWaitOver = errors.New("the time is up")

// waitFlags are --wait and --timeout.
type waitFlags struct {
	wait    bool
	timeout time.Duration
	// began, if set, starts one timeout for several waits together.
	began time.Time
}

func addWaitFlags(command *cobra.Command, timeout time.Duration) *waitFlags {
	w := &waitFlags{}
	command.Flags().BoolVar(&w.wait, "wait", true, "Wait for the operator's result")
	command.Flags().DurationVar(&w.timeout, "timeout", timeout, "How long to wait, or 0 for no limit")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if w.timeout < 0 {
			return usageError(command, errors.New("--timeout cannot be negative"))
		}
		return nil
	}
	return w
}

// goal is what a command waits for of one bundle.
type goal struct {
	// written is the bundle as the command's write left it.
	written *v1alpha1.PlatformBundle
	// answered, if set, reports whether the operator has taken up a request that did not change the spec.
	answered func(*v1alpha1.PlatformBundle) bool
	// enough, if set, ends the wait for a bundle that is not at rest.
	enough func(view.Bundle) bool
}

// atRest reports whether the operator has got as far as it can by itself.
func atRest(b view.Bundle) bool {
	state := b.Verdict().State
	return state != report.Pending && state != report.Progressing
}

func isAnswered(b view.Bundle) bool { return b.Verdict().State != report.Pending }

func isStalled(b view.Bundle) bool { return b.Verdict().State == report.Stalled }

// await returns the bundles once each is at rest, or has got far enough.
func (w *waitFlags) await(
	ctx context.Context, c *bundleClient, display view.Display, goals ...goal,
) ([]view.Bundle, error) {
	followed := subjects{bundles: true}
	if len(goals) == 1 {
		followed.name, followed.argument = goals[0].written.Name, report.Argument(goals[0].written)
	}
	var deleted error
	direct := func(live world) (view.Scene, bool) {
		var shown []view.Bundle
		for _, g := range goals {
			bundle := live.bundles[g.written.Name]
			if bundle == nil || bundle.UID != g.written.UID {
				deleted = &ExitError{ExitNo, fmt.Errorf("bundle %s has been deleted", g.written.Name)}
				return view.Scene{}, true
			}
			shown = append(shown,
				view.Bundle{PlatformBundle: bundle, Unanswered: g.answered != nil && !g.answered(bundle)})
		}
		for i, b := range shown {
			enough := goals[i].enough
			if !atRest(b) && !heldByDependency(b, shown) && (enough == nil || !enough(b)) {
				return view.Scene{Bundles: shown}, false
			}
		}
		return view.Scene{Bundles: shown}, true
	}
	scene, err := w.follow(ctx, c, followed, display, direct)
	return scene.Bundles, cmp.Or(err, deleted)
}

// follow is the client's, within the timeout.
func (w *waitFlags) follow(
	ctx context.Context, c *bundleClient, followed subjects, display view.Display, direct director,
) (view.Scene, error) {
	limited := ctx
	if w.timeout != 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadlineCause(ctx, cmp.Or(w.began, time.Now()).Add(w.timeout), errWaitOver)
		defer cancel()
	}
	scene, err := c.follow(limited, followed, display, direct)
	resume := "`" + strings.TrimSpace("kubectl bundle status "+followed.argument) + " --watch`"
	switch {
	case ctx.Err() != nil:
		return scene, &ExitError{
			ExitInterrupted, fmt.Errorf("interrupted; the operator goes on, and %s follows it", resume),
		}
	case errors.Is(err, errWaitOver):
		return scene, w.timedOut(ctx, c, scene, resume)
	}
	return scene, err
}

// timedOut gives a stall in place of the timeout, as more time would not have helped.
func (w *waitFlags) timedOut(ctx context.Context, c *bundleClient, scene view.Scene, resume string) error {
	switch {
	case slices.ContainsFunc(scene.Bundles, isStalled):
		return rolloutResult(scene.Bundles)
	case slices.ContainsFunc(scene.Fleets, isStalledFleet):
		return fleetResult(scene.Fleets)
	case awaitsOperator(scene):
		return &ExitError{ExitTimeout, fmt.Errorf("timed out after %s. %s", w.timeout, c.explainSilence(ctx))}
	}
	return &ExitError{
		ExitTimeout, fmt.Errorf("timed out after %s; the operator goes on, and %s follows it", w.timeout, resume),
	}
}

// awaitRollout follows bundles until they are at rest, and returns an error unless all are Ready.
func (w *waitFlags) awaitRollout(ctx context.Context, env *Env, c *bundleClient, goals ...goal) error {
	if !w.wait || len(goals) == 0 {
		return nil
	}
	bundles, err := w.await(ctx, c, env.display(), goals...)
	if err != nil {
		return err
	}
	return rolloutResult(bundles)
}

// heldByDependency reports whether a bundle waits for one of followed that will not get Ready by itself.
func heldByDependency(b view.Bundle, followed []view.Bundle) bool {
	if b.Verdict().Reason != v1alpha1.ReasonDependencyNotReady {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(followed), func(other view.Bundle) bool { return other.Name == b.Name })
	return slices.ContainsFunc(others, func(other view.Bundle) bool {
		return slices.Contains(b.Spec.DependsOn, v1alpha1.Dependency{Name: other.Name}) &&
			(atRest(other) && other.Verdict().State != report.Ready || heldByDependency(other, others))
	})
}

func rolloutResult(bundles []view.Bundle) error {
	var held error
	for _, b := range bundles {
		switch verdict := b.Verdict(); verdict.State {
		case report.Stalled:
			return &ExitError{ExitNo, fmt.Errorf("bundle %s is stalled: %s", b.Name, verdict.Reason)}
		case report.AwaitingApproval, report.Suspended:
			held = &ExitError{Status: ExitHeld}
		}
	}
	return held
}
