package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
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
	return state != view.Pending && state != view.Progressing
}

func isAnswered(b view.Bundle) bool { return b.Verdict().State != view.Pending }

func isStalled(b view.Bundle) bool { return b.Verdict().State == view.Stalled }

// await returns the bundles once each is at rest, or has got far enough.
func (w *waitFlags) await(
	ctx context.Context, c *bundleClient, display view.Display, goals ...goal,
) ([]view.Bundle, error) {
	limited := ctx
	if w.timeout != 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, w.timeout, errWaitOver)
		defer cancel()
	}
	only := ""
	if len(goals) == 1 {
		only = goals[0].written.Name
	}
	var deleted error
	direct := func(live map[string]*v1alpha1.PlatformBundle) (shown []view.Bundle, done bool) {
		for _, g := range goals {
			bundle := live[g.written.Name]
			if bundle == nil || bundle.UID != g.written.UID {
				deleted = &ExitError{ExitNo, fmt.Errorf("bundle %s has been deleted", g.written.Name)}
				return nil, true
			}
			shown = append(shown,
				view.Bundle{PlatformBundle: bundle, Unanswered: g.answered != nil && !g.answered(bundle)})
		}
		for i, b := range shown {
			enough := goals[i].enough
			if !atRest(b) && !heldByDependency(b, shown) && (enough == nil || !enough(b)) {
				return shown, false
			}
		}
		return shown, true
	}
	scene, err := c.follow(limited, only, display, direct)
	resume := "`kubectl bundle status --watch`"
	if only != "" {
		resume = "`kubectl bundle status " + only + " --watch`"
	}
	switch {
	case ctx.Err() != nil:
		return nil, &ExitError{
			ExitInterrupted, fmt.Errorf("interrupted; the operator goes on, and %s follows it", resume),
		}
	case errors.Is(err, errWaitOver):
		return nil, w.timedOut(ctx, c, scene.Bundles, resume)
	}
	return scene.Bundles, cmp.Or(err, deleted)
}

// timedOut gives a stall in place of the timeout, as more time would not have helped that bundle.
func (w *waitFlags) timedOut(ctx context.Context, c *bundleClient, bundles []view.Bundle, resume string) error {
	switch {
	case slices.ContainsFunc(bundles, isStalled):
		return rolloutResult(bundles)
	case awaitsOperator(bundles):
		return &ExitError{ExitTimeout, fmt.Errorf("timed out after %s. %s", w.timeout, c.explainSilence(ctx))}
	}
	return &ExitError{
		ExitTimeout, fmt.Errorf("timed out after %s; the operator goes on, and %s follows it", w.timeout, resume),
	}
}

// awaitRollout follows bundles until they are at rest, and returns an error unless all are Ready.
func (w *waitFlags) awaitRollout(ctx context.Context, env *Env, c *bundleClient, goals ...goal) error {
	if !w.wait {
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
			(atRest(other) && other.Verdict().State != view.Ready || heldByDependency(other, others))
	})
}

func rolloutResult(bundles []view.Bundle) error {
	var held error
	for _, b := range bundles {
		switch verdict := b.Verdict(); verdict.State {
		case view.Stalled:
			return &ExitError{ExitNo, fmt.Errorf("bundle %s is stalled: %s", b.Name, verdict.Reason)}
		case view.AwaitingApproval, view.Suspended:
			held = &ExitError{Status: ExitHeld}
		}
	}
	return held
}
