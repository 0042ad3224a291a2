package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

// shortestDigest keeps the start of one plan's digest from fitting the next plan's by chance.
const shortestDigest = 7

func approveCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "approve NAME [DIGEST | TOKEN]",
		Short: "Approve a bundle's plan or a fleet's stage, and follow the rollout",
		Long: `Approve the plan of a bundle that has spec.approval Manual, and follow the
rollout. DIGEST is that of the plan that you have reviewed, or at least its first
7 digits. Without it, the plan is shown, and you are asked.

For a fleet, TOKEN is the one that status shows. It starts one revision in one
stage, or deletes the bundles that are to be removed. Without it, or with a
stage's name in its place, you are asked.`,
		Example: `  kubectl bundle approve mesh
  kubectl bundle approve mesh 3f9a1c07be52
  kubectl bundle approve fleet/platform`,
	}
	wait := addWaitFlags(command, rolloutTimeout)
	onFleet := func(ctx context.Context, client *bundleClient, fleet *v1alpha1.PlatformFleet) error {
		return fleetRequests{env, wait}.approve(ctx, client, fleet, command.Flags().Arg(1))
	}
	run := func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		digest, err := env.reviewedDigest(ctx, client, bundle, command.Flags().Arg(1))
		if err != nil {
			return err
		}
		written, err := client.annotate(ctx, bundle.Name, v1alpha1.ApproveAnnotation, digest)
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "Approved plan %s of %s.\n", report.ShortDigest(digest), bundle.Name)
		return wait.awaitRollout(ctx, env, client, goal{written: written})
	}
	env.onBundleOrFleet(command, run, onFleet).Args = argumentCount(1, 2)
	return command
}

// reviewedDigest returns the whole digest of the pending plan, provided that it is the one that the user has seen.
func (e *Env) reviewedDigest(
	ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle, seen string,
) (string, error) {
	if err := refuseSuspended(bundle); err != nil {
		return "", err
	}
	if plan := bundle.Status.Plan; seen == "" && plan != nil && isAnswered(view.Bundle{PlatformBundle: bundle}) {
		if err := e.askForApproval(ctx, bundle); err != nil {
			return "", err
		}
		var err error
		if bundle, err = client.named(ctx, bundle.Name); err != nil { // The question may have stood for a long time.
			return "", err
		}
		seen = plan.Digest
	}
	return matchPlan(bundle, seen)
}

func matchPlan(bundle *v1alpha1.PlatformBundle, seen string) (string, error) {
	refuse := func(format string, args ...any) (string, error) {
		return "", &ExitError{ExitNo, fmt.Errorf("nothing was approved: "+format, args...)}
	}
	start := strings.ToLower(strings.TrimPrefix(seen, "sha256:"))
	switch plan := bundle.Status.Plan; {
	case seen != "" && len(start) < shortestDigest:
		return "", fmt.Errorf("give at least %d digits of the plan's digest", shortestDigest)
	case view.VerdictOf(bundle).State == report.Pending:
		return refuse("the operator has yet to plan the latest change; see `kubectl bundle status %s --watch`",
			bundle.Name)
	case plan == nil && bundle.Spec.Approval != v1alpha1.ApprovalManual:
		return refuse("bundle %s needs no approval, as spec.approval is not Manual", bundle.Name)
	case plan == nil:
		return refuse("bundle %s has no plan that waits", bundle.Name)
	case !strings.HasPrefix(strings.TrimPrefix(plan.Digest, "sha256:"), start):
		return refuse("the plan that waits is %s, not %s; review it with `kubectl bundle status %s`",
			report.ShortDigest(plan.Digest), report.ShortDigest(seen), bundle.Name)
	}
	return bundle.Status.Plan.Digest, nil
}

func (e *Env) askForApproval(ctx context.Context, bundle *v1alpha1.PlatformBundle) error {
	plan := bundle.Status.Plan
	fmt.Fprintln(e.ErrOut, "Plan "+strings.Join(report.DescribePlan(plan), "\n  "))
	if !e.interactive() {
		return fmt.Errorf("there is no terminal to ask on; to approve this plan, run `kubectl bundle approve %s %s`",
			report.Argument(bundle), report.ShortDigest(plan.Digest))
	}
	return e.confirm(ctx, "Approve it?", "Nothing was approved.")
}

func (e *Env) interactive() bool {
	in, ok := e.In.(*os.File)
	return ok && term.IsTerminal(int(in.Fd()))
}

// confirm returns an error unless the user says yes.
func (e *Env) confirm(ctx context.Context, question, declined string) error {
	fmt.Fprint(e.ErrOut, question+" [y/N] ")
	answer, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(e.In).ReadString('\n') })
	if err != nil {
		fmt.Fprintln(e.ErrOut)
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		fmt.Fprintln(e.ErrOut, declined)
		return &ExitError{Status: ExitNo}
	}
	return nil
}
