package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/model/release"
)

func regenerateCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "regenerate NAME NAMESPACE/SECRET[/KEY]",
		Short: "Replace a password or token that a chart has generated",
		Long: `Have a chart generate the random values of a Secret again, or those of one key,
and follow the rollout. All that repeats such a value follows it. A program that
has stored the old one, such as a database, has to be told separately.`,
		Example: `  kubectl bundle regenerate monitoring datadog/datadog-cluster-agent
  kubectl bundle regenerate shop shop/db/password`,
	}
	wait := addWaitFlags(command, rolloutTimeout)
	env.onBundle(command, func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		value := command.Flags().Arg(1) + "@" + newToken()
		request, err := release.ParseRegeneration(value)
		if err != nil {
			return usageError(command, err)
		}
		if err := refuseRegeneration(bundle); err != nil {
			return err
		}
		written, err := client.annotate(ctx, bundle.Name, v1alpha1.RegenerateAnnotation, value)
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "Asked to regenerate %s.\n", request)
		if !wait.wait {
			return nil
		}
		after, err := wait.await(ctx, client, env.display(), goal{written: written, answered: regenerationAnswered})
		if err != nil {
			return err
		}
		if why := after[0].Status.Refused.Regenerate; why != "" {
			return &ExitError{ExitNo, errors.New("nothing was regenerated: " + why)}
		}
		return rolloutResult(after)
	})
	command.Args = argumentCount(1, 2)
	return command
}

func regenerationAnswered(b *v1alpha1.PlatformBundle) bool {
	value := b.Annotations[v1alpha1.RegenerateAnnotation]
	return value == "" || value == b.Status.LastHandledRegenerate ||
		slices.Contains(readsNoSource, view.VerdictOf(b).Reason)
}

// refuseRegeneration keeps a request from lying in wait, and from replacing one that the operator has not seen.
func refuseRegeneration(bundle *v1alpha1.PlatformBundle) error {
	switch {
	case view.VerdictOf(bundle).Reason == v1alpha1.ReasonRolledBack:
		return fmt.Errorf(
			"bundle %[1]s is rolled back; correct its spec, or run `kubectl bundle reconcile %[1]s`, first",
			bundle.Name)
	case len(bundle.Status.History) == 0:
		return fmt.Errorf("bundle %s has not installed anything yet", bundle.Name)
	case !regenerationAnswered(bundle):
		return fmt.Errorf("the operator has not taken up the last request of bundle %s yet; try again in a moment",
			bundle.Name)
	}
	return refuseSuspended(bundle)
}
