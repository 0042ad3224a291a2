package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

// fleetRequests are the commands that change a fleet.
type fleetRequests struct {
	*Env
	wait *waitFlags
}

func refuseSuspendedFleet(fleet *v1alpha1.PlatformFleet) error {
	if fleet.Spec.Suspend {
		return fmt.Errorf("fleet %[1]s is suspended; run `kubectl bundle resume fleet/%[1]s` first", fleet.Name)
	}
	return nil
}

func (r fleetRequests) suspend(ctx context.Context, c *bundleClient, fleet *v1alpha1.PlatformFleet) error {
	fleet, state, err := c.fleets.suspend(ctx, fleet, fleet.Spec.Suspend)
	if err != nil {
		return err
	}
	if r.wait.wait {
		g := fleetGoal{written: fleet, enough: func(report.Fleet) bool { return true }}
		if _, err := r.wait.awaitFleets(ctx, c, noDisplay{}, g); err != nil {
			return err
		}
	}
	fmt.Fprintf(r.Out, "Fleet %[1]s %[2]s. Its members go on running what they have, and get nothing new until:\n"+
		"  kubectl bundle resume fleet/%[1]s\n", fleet.Name, state)
	return nil
}

func (r fleetRequests) resume(ctx context.Context, c *bundleClient, fleet *v1alpha1.PlatformFleet) error {
	fleet, state, err := c.fleets.resume(ctx, fleet, fleet.Spec.Suspend)
	if err != nil {
		return err
	}
	fmt.Fprintf(r.Out, "Fleet %s %s.\n", fleet.Name, state)
	return r.wait.awaitFleetRollout(ctx, r.Env, c, fleetGoal{written: fleet})
}

// fleetReconcileAnswered takes a stall that keeps the hub from reading sources for an answer too.
func fleetReconcileAnswered(fleet *v1alpha1.PlatformFleet) bool {
	token := fleet.Annotations[v1alpha1.ReconcileAnnotation]
	return token == "" || token == fleet.Status.LastHandledReconcile ||
		slices.Contains(readsNoSource, report.NewFleet(fleet).Reason)
}

func (r fleetRequests) reconcile(ctx context.Context, c *bundleClient, fleet *v1alpha1.PlatformFleet) error {
	if err := refuseSuspendedFleet(fleet); err != nil {
		return err
	}
	written, err := c.fleets.annotate(ctx, fleet.Name, v1alpha1.ReconcileAnnotation, newToken())
	if err != nil {
		return err
	}
	fmt.Fprintf(r.Out, "Asked for a reconcile of fleet %s.\n", fleet.Name)
	return r.wait.awaitFleetRollout(ctx, r.Env, c, fleetGoal{written: written, answered: fleetReconcileAnswered})
}

func (r fleetRequests) rollback(ctx context.Context, c *bundleClient, fleet *v1alpha1.PlatformFleet) error {
	if err := refuseSuspendedFleet(fleet); err != nil {
		return err
	}
	written, err := c.fleets.annotate(ctx, fleet.Name, v1alpha1.RollbackAnnotation, newToken())
	if err != nil {
		return err
	}
	fmt.Fprintf(r.Out, "Asked for a rollback of fleet %s.\n", fleet.Name)
	if !r.wait.wait {
		return nil
	}
	began := func(f report.Fleet) bool { return rolledBackSince(fleet.Status.History, f.Status.History) }
	fleets, err := r.wait.awaitFleets(ctx, c, r.display(), fleetGoal{
		written: written, enough: func(f report.Fleet) bool { return !began(f) },
		answered: func(f *v1alpha1.PlatformFleet) bool {
			return f.Status.LastHandledRollback == f.Annotations[v1alpha1.RollbackAnnotation]
		},
	})
	switch {
	case err != nil:
		return err
	case len(fleets) == 0 || !began(fleets[0]):
		return &ExitError{ExitNo,
			fmt.Errorf("fleet %s was not rolled back: no earlier revision that succeeded is stored", fleet.Name)}
	case fleets[0].Status.History[0].Outcome != v1alpha1.OutcomeSucceeded:
		return fleetResult(fleets)
	}
	fmt.Fprintf(r.Out, "Fleet %s is rolled back, as revision %d.\n",
		fleet.Name, report.Newest(fleets[0].Status.History))
	return nil
}

// approve is given a token, or else a stage's name or nothing, and then asks.
func (r fleetRequests) approve(ctx context.Context, c *bundleClient, fleet *v1alpha1.PlatformFleet, seen string) error {
	if err := refuseSuspendedFleet(fleet); err != nil {
		return err
	}
	f := report.NewFleet(fleet)
	approval, err := matchApproval(f, seen)
	if err != nil {
		return err
	}
	if seen != approval.Token {
		fmt.Fprintln(r.ErrOut, strings.Join(describeApproval(f, approval), "\n  "))
		if !r.interactive() {
			return fmt.Errorf("there is no terminal to ask on; to approve it, run `%s`",
				f.Command("approve", approval.Token))
		}
		if err := r.confirm(ctx, "Approve it?", "Nothing was approved."); err != nil {
			return err
		}
		if fleet, err = c.fleets.named(ctx, fleet.Name); err != nil { // The question may have stood for a long time.
			return err
		}
		if _, err := matchApproval(report.NewFleet(fleet), approval.Token); err != nil {
			return err
		}
	}
	written, err := c.fleets.annotate(ctx, fleet.Name, v1alpha1.ApproveAnnotation, approval.Token)
	if err != nil {
		return err
	}
	fmt.Fprintf(r.Out, "Approved %s.\n", approval.Subject)
	return r.wait.awaitFleetRollout(ctx, r.Env, c, fleetGoal{written: written})
}

// matchApproval returns the approval that has seen as its token or its stage, or the first if seen is empty.
func matchApproval(f report.Fleet, seen string) (report.Approval, error) {
	i := slices.IndexFunc(f.Approvals, func(a report.Approval) bool {
		return seen == "" || seen == a.Token || seen == a.Stage
	})
	var why string
	switch {
	case i >= 0:
		return f.Approvals[i], nil
	case f.State == report.Pending:
		why = "the hub has yet to take up the latest change; see `" + f.Command("status", "--watch") + "`"
	case len(f.Approvals) == 0:
		why = "fleet " + f.Name + " has nothing that awaits approval"
	default:
		why = fmt.Sprintf("what waits is %s, with the token %s, not %q; review it with `%s`",
			f.Approvals[0].Subject, f.Approvals[0].Token, seen, f.Command("status"))
	}
	return report.Approval{}, &ExitError{ExitNo, errors.New("nothing was approved: " + why)}
}

func describeApproval(f report.Fleet, approval report.Approval) []string {
	lines := []string{"Fleet " + f.Name + " awaits approval of " + approval.Subject}
	if approval.Stage != "" && len(f.Status.History) > 0 {
		for _, change := range f.Status.History[0].Versions {
			lines = append(lines, report.DescribeVersion(change))
		}
	}
	return lines
}
