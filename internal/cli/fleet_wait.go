package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

// fleetGoal is what a command waits for of one fleet.
type fleetGoal struct {
	// written is the fleet as the command's write left it.
	written *v1alpha1.PlatformFleet
	// answered, if set, reports whether the hub has taken up a request that did not change the spec.
	answered func(*v1alpha1.PlatformFleet) bool
	// enough, if set, ends the wait for a fleet that is Progressing.
	enough func(report.Fleet) bool
}

// awaitFleets returns the fleets once each is at rest, or has got far enough. One that was being deleted and is gone
// has got there, and is left out.
func (w *waitFlags) awaitFleets(
	ctx context.Context, c *bundleClient, display view.Display, goals ...fleetGoal,
) ([]report.Fleet, error) {
	followed := subjects{fleets: true}
	if len(goals) == 1 {
		followed.name, followed.argument = goals[0].written.Name, "fleet/"+goals[0].written.Name
	}
	var deleted error
	direct := func(live world) (scene view.Scene, done bool) {
		done = true
		for _, g := range goals {
			fleet := live.fleets[g.written.Name]
			if fleet == nil || fleet.UID != g.written.UID {
				if g.written.DeletionTimestamp == nil {
					deleted = &ExitError{ExitNo, fmt.Errorf("fleet %s has been deleted", g.written.Name)}
					return view.Scene{}, true
				}
				continue
			}
			f := report.NewFleet(fleet)
			if g.answered != nil && !g.answered(fleet) {
				f.Verdict = report.Unanswered
			}
			scene.Fleets = append(scene.Fleets, f)
			moving := f.State == report.Pending || f.State == report.Progressing && (g.enough == nil || !g.enough(f))
			done = done && !moving
		}
		return scene, done
	}
	scene, err := w.follow(ctx, c, followed, display, direct)
	return scene.Fleets, cmp.Or(err, deleted)
}

// awaitFleetRollout follows fleets until they are at rest, and returns an error unless all are Ready.
func (w *waitFlags) awaitFleetRollout(ctx context.Context, env *Env, c *bundleClient, goals ...fleetGoal) error {
	if !w.wait || len(goals) == 0 {
		return nil
	}
	fleets, err := w.awaitFleets(ctx, c, env.display(), goals...)
	if err != nil {
		return err
	}
	return fleetResult(fleets)
}

func isStalledFleet(f report.Fleet) bool { return f.State == report.Stalled }

func fleetResult(fleets []report.Fleet) error {
	if i := slices.IndexFunc(fleets, isStalledFleet); i >= 0 {
		return &ExitError{ExitNo, fmt.Errorf("fleet %s is stalled: %s", fleets[i].Name, fleets[i].Reason)}
	}
	held := func(f report.Fleet) bool { return f.State == report.AwaitingApproval || f.State == report.Suspended }
	if slices.ContainsFunc(fleets, held) {
		return &ExitError{Status: ExitHeld}
	}
	return nil
}
