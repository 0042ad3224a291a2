package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

func suspendCommand(env *Env) *cobra.Command {
	command := &cobra.Command{Use: "suspend NAME", Short: "Stop the rollouts and repairs of a bundle or a fleet"}
	wait := addWaitFlags(command, answerTimeout)
	run := func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		bundle, state, err := client.suspend(ctx, bundle, bundle.Spec.Suspend)
		if err != nil {
			return err
		}
		if wait.wait {
			if _, err := wait.await(ctx, client, noDisplay{}, goal{written: bundle, enough: isAnswered}); err != nil {
				return err
			}
		}
		fmt.Fprintf(env.Out, "Bundle %s %s. Nothing is rolled out or repaired until:\n  kubectl bundle resume %s\n",
			bundle.Name, state, report.Argument(bundle))
		if fleet := report.FleetOf(bundle); fleet != "" {
			fmt.Fprintf(env.Out, "Fleet %s leaves this cluster alone meanwhile, and counts it as not ready.\n", fleet)
		}
		return nil
	}
	return env.onBundleOrFleet(command, run, fleetRequests{env, wait}.suspend)
}

func resumeCommand(env *Env) *cobra.Command {
	command := &cobra.Command{Use: "resume NAME", Short: "Lift a suspension, and follow the rollout"}
	wait := addWaitFlags(command, rolloutTimeout)
	run := func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		if fleet := report.FleetOf(bundle); fleet != "" && bundle.Spec.Suspend {
			fmt.Fprintf(env.ErrOut, "The hub of fleet %s puts back any edit that was made meanwhile.\n", fleet)
		}
		bundle, state, err := client.resume(ctx, bundle, bundle.Spec.Suspend)
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "Bundle %s %s.\n", bundle.Name, state)
		return wait.awaitRollout(ctx, env, client, goal{written: bundle})
	}
	return env.onBundleOrFleet(command, run, fleetRequests{env, wait}.resume)
}
