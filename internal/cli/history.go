package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
)

func historyCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "history NAME",
		Short: "List a bundle's revisions, newest first",
		Long: "List a bundle's revisions, newest first.\nOBJECTS counts those that were created (+), " +
			"updated (~) and deleted (-).",
	}
	format := addOutputFlag(command)
	return env.onBundle(command, func(_ context.Context, _ *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		switch history := bundle.Status.History; {
		case format.chosen():
			return format.print(env.Out, append([]v1alpha1.Revision{}, history...))
		case len(history) == 0:
			fmt.Fprintf(env.ErrOut,
				"Bundle %[1]s has no revision yet. `kubectl bundle status %[1]s` says why.\n", bundle.Name)
		default:
			view.History(env.Out, history, time.Now())
		}
		return nil
	})
}
