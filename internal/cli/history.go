package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

func historyCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "history NAME",
		Short: "List the revisions of a bundle or a fleet, newest first",
		Long: `List the revisions of a bundle or a fleet, newest first. OBJECTS counts those
that were created (+), updated (~) and deleted (-). A fleet's objects are the
bundles in its members.`,
	}
	format := addOutputFlag(command)
	list := func(what, argument string, history []v1alpha1.Revision) error {
		switch {
		case format.chosen():
			return format.print(env.Out, append([]v1alpha1.Revision{}, history...))
		case len(history) == 0:
			fmt.Fprintf(env.ErrOut, "%s has no revision yet. `kubectl bundle status %s` says why.\n", what, argument)
		default:
			view.History(env.Out, history, time.Now())
		}
		return nil
	}
	return env.onBundleOrFleet(command,
		func(_ context.Context, _ *bundleClient, bundle *v1alpha1.PlatformBundle) error {
			return list("Bundle "+bundle.Name, report.Argument(bundle), bundle.Status.History)
		},
		func(_ context.Context, _ *bundleClient, fleet *v1alpha1.PlatformFleet) error {
			return list("Fleet "+fleet.Name, "fleet/"+fleet.Name, fleet.Status.History)
		})
}
