package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

// request sets an annotation to a new token. answered compares the status with the annotation as it then is: a later
// request replaces this one, and its answer is the answer to both.
func (c *bundleClient) request(
	ctx context.Context, name, annotation string, answered func(*v1alpha1.PlatformBundle) bool,
) (goal, error) {
	written, err := c.annotate(ctx, name, annotation, newToken())
	return goal{written: written, answered: answered}, err
}

// readsNoSource lists the reasons with which the operator leaves a reconcile for later.
var readsNoSource = []v1alpha1.Reason{
	v1alpha1.ReasonSuspended, v1alpha1.ReasonUninstalling, v1alpha1.ReasonEjecting,
	v1alpha1.ReasonDependencyNotReady, v1alpha1.ReasonDependencyCycle,
	v1alpha1.ReasonServiceAccountRequired, v1alpha1.ReasonStateUnreadable, v1alpha1.ReasonStateUnwritable,
}

func reconcileAnswered(b *v1alpha1.PlatformBundle) bool {
	token := b.Annotations[v1alpha1.ReconcileAnnotation]
	return token == "" || token == b.Status.LastHandledReconcile ||
		slices.Contains(readsNoSource, view.VerdictOf(b).Reason)
}

// refuseSuspended keeps a request from lying in wait, to surprise whoever resumes the bundle.
func refuseSuspended(bundle *v1alpha1.PlatformBundle) error {
	if bundle.Spec.Suspend {
		return fmt.Errorf("bundle %s is suspended; run `kubectl bundle resume %s` first",
			bundle.Name, report.Argument(bundle))
	}
	return nil
}

func reconcileCommand(env *Env) *cobra.Command {
	command := &cobra.Command{Use: "reconcile NAME", Short: "Read the sources again, and retry what has failed"}
	wait := addWaitFlags(command, rolloutTimeout)
	run := func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		if err := refuseSuspended(bundle); err != nil {
			return err
		}
		g, err := client.request(ctx, bundle.Name, v1alpha1.ReconcileAnnotation, reconcileAnswered)
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "Asked for a reconcile of %s.\n", bundle.Name)
		if !wait.wait {
			return nil
		}
		after, err := wait.await(ctx, client, env.display(), g)
		if err != nil {
			return err
		}
		sameRevision := report.Newest(after[0].Status.History) == report.Newest(bundle.Status.History)
		if after[0].Verdict().State == report.Ready && sameRevision {
			fmt.Fprintln(env.Out, "No new revision was needed.")
		}
		return rolloutResult(after)
	}
	return env.onBundleOrFleet(command, run, fleetRequests{env, wait}.reconcile)
}
