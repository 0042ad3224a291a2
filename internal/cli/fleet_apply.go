package cli

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// fleetTrial is what the server's dry run of a fleet showed.
type fleetTrial struct {
	fleetCandidate
	// live is nil for a new fleet.
	live, result *v1alpha1.PlatformFleet
}

func (a *fileApplier) tryFleets(ctx context.Context, candidates []fleetCandidate) (trials []fleetTrial, err error) {
	for _, c := range candidates {
		t := fleetTrial{fleetCandidate: c}
		if t.live, err = a.client.fleets.inheritFields(ctx, c.name); err != nil {
			return nil, err
		}
		if t.live != nil && t.live.DeletionTimestamp != nil {
			fmt.Fprintf(a.env.ErrOut, "Warning: fleet %s is being deleted. Apply it again once it is gone.\n", c.name)
		}
		if t.result, err = a.client.fleets.apply(ctx, c.Document, t.live, a.force, metav1.DryRunAll); err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	return trials, nil
}

// applyFleets is told whether other objects, such as copies, were changed before.
func (a *fileApplier) applyFleets(ctx context.Context, trials []fleetTrial, othersChanged bool) ([]fleetGoal, error) {
	goals := make([]fleetGoal, len(trials))
	for i, t := range trials {
		if t.live != nil {
			for _, loss := range fleetLosses(&t.live.Spec, &t.result.Spec) {
				fmt.Fprintf(a.env.Out, "%s %s: %s\n", fleetKind, t.name, loss)
			}
		}
		written, err := a.client.fleets.apply(ctx, t.Document, t.live, a.force)
		if err != nil {
			return nil, err
		}
		a.report(fleetKind+" "+t.name, t.live == nil, t.live != nil && !sameDeclaration(t.live, written))
		// New data in a copy makes no new generation, so only an answered request tells the old Ready from the new.
		if t.live != nil && othersChanged && !written.Spec.Suspend {
			written, err = a.client.fleets.annotate(ctx, t.name, v1alpha1.ReconcileAnnotation, newToken())
			if err != nil {
				return nil, err
			}
		}
		goals[i] = fleetGoal{written: written, answered: fleetReconcileAnswered}
	}
	return goals, nil
}

// fleetLosses names the components that a change takes from members. Their objects are for a plan to list.
func fleetLosses(before, after *v1alpha1.PlatformFleetSpec) (losses []string) {
	for _, name := range removedComponents(&before.Bundle, &after.Bundle) {
		losses = append(losses, "component "+name+" is removed from every member")
	}
	had := componentNames(&before.Bundle)
	for i, override := range after.Overrides {
		for _, name := range override.Omit {
			omittedAlready := slices.ContainsFunc(before.Overrides, func(old v1alpha1.FleetOverride) bool {
				return slices.Contains(old.Omit, name) && equality.Semantic.DeepEqual(old.Selector, override.Selector)
			})
			if slices.Contains(had, name) && !omittedAlready {
				losses = append(losses,
					fmt.Sprintf("component %s is removed from the members that overrides[%d] selects", name, i))
			}
		}
	}
	return losses
}
