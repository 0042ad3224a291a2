package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

func diffCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff NAME REVISION [REVISION]",
		Short: "Show what differs between two revisions",
		Long: `Show what differs between the stored renders of two revisions. With one, compare
it with the newest. To compare a file with the cluster, use plan.`,
		Example: `  kubectl bundle diff mesh 3
  kubectl bundle diff mesh 3 4 --component istiod`,
	}
	reader := newRevisionReader(env, command)
	var numbers [2]revisionNumber
	env.onBundle(command, func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		revisions, err := reader.read(ctx, client, bundle, numbers[:]...)
		if err != nil {
			return err
		}
		diff := report.DiffRevisions(bundle.Name, revisions[0], revisions[1],
			report.DiffOptions{Component: reader.component, ShowSecrets: reader.showSecrets})
		if reader.output.chosen() {
			return reader.output.print(env.Out, diff)
		}
		reader.page(env.Out).RevisionDiff(diff)
		return nil
	})
	command.Args = cobra.MatchAll(argumentCount(1, 3), func(command *cobra.Command, args []string) error {
		if len(args) == 1 {
			return usageError(command, errors.New("name a revision"))
		}
		for i, text := range args[1:] {
			if err := numbers[i].Set(text); err != nil {
				return usageError(command, fmt.Errorf("%q is no revision: %w", text, err))
			}
		}
		return nil
	})
	return command
}
