package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

func rollbackCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "rollback NAME",
		Short: "Restore an earlier revision that succeeded",
		Long: `Restore an earlier revision that succeeded, from its stored render. The spec is
not changed, so the bundle stays Stalled until you apply a corrected one. A fleet
takes its members back, last stage first.`,
		Example: `  kubectl bundle rollback mesh
  kubectl bundle rollback mesh --to 3`,
	}
	var to revisionNumber
	command.Flags().Var(&to, "to", "Revision to restore; by default the last other one that succeeded")
	wait := addWaitFlags(command, rolloutTimeout)
	run := func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		if err := refuseSuspended(bundle); err != nil {
			return err
		}
		if fleet := report.FleetOf(bundle); fleet != "" {
			fmt.Fprintf(env.ErrOut, "Warning: fleet %s writes this bundle. It will count this cluster as failed, and "+
				"its next revision ends the rollback. To take all clusters back, run on the hub: "+
				"kubectl bundle rollback fleet/%[1]s\n", fleet)
		}
		g, err := client.requestRollback(ctx, bundle.Name, to)
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "Asked for a rollback of %s.\n", bundle.Name)
		if !wait.wait {
			return nil
		}
		began := func(b view.Bundle) bool { return rolledBackSince(bundle.Status.History, b.Status.History) }
		g.enough = func(b view.Bundle) bool { return isAnswered(b) && !began(b) }
		bundles, err := wait.await(ctx, client, env.display(), g)
		if err != nil {
			return err
		}
		switch after := bundles[0]; {
		case !began(after):
			return &ExitError{ExitNo, fmt.Errorf("bundle %s was not rolled back: %s",
				after.Name, cmp.Or(after.Status.Refused.Rollback, "there is no earlier revision that succeeded"))}
		case after.Status.History[0].Outcome != v1alpha1.OutcomeSucceeded:
			return rolloutResult(bundles)
		}
		fmt.Fprintf(env.Out, "Bundle %s is rolled back, as revision %d.\n",
			bundle.Name, report.Newest(bundles[0].Status.History))
		return nil
	}
	onFleet := func(ctx context.Context, client *bundleClient, fleet *v1alpha1.PlatformFleet) error {
		if to > 0 {
			return usageError(command, errors.New("--to is for bundles: a fleet keeps only the revision before"))
		}
		return fleetRequests{env, wait}.rollback(ctx, client, fleet)
	}
	return env.onBundleOrFleet(command, run, onFleet)
}

func (c *bundleClient) requestRollback(ctx context.Context, name string, to revisionNumber) (goal, error) {
	token := newToken()
	if to > 0 {
		token = fmt.Sprintf("%s%d@%s", v1alpha1.RollbackToPrefix, to, token)
	}
	written, err := c.annotate(ctx, name, v1alpha1.RollbackAnnotation, token)
	return goal{written: written, answered: func(b *v1alpha1.PlatformBundle) bool {
		return b.Status.LastHandledRollback == b.Annotations[v1alpha1.RollbackAnnotation]
	}}, err
}

// rolledBackSince reports whether a history has a rollback that an earlier one lacked.
func rolledBackSince(before, now []v1alpha1.Revision) bool {
	return slices.ContainsFunc(now, func(r v1alpha1.Revision) bool {
		return r.Cause == v1alpha1.CauseRollback && r.Revision > report.Newest(before)
	})
}
