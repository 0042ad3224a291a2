package cli

import (
	"context"
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/report"
)

// holdups names what keeps a plan from being carried out, and shows in no object.
func holdups(ctx context.Context, c *kube.Cluster, query engine.Query) (notes []string) {
	for _, dependency := range query.Bundle.Spec.DependsOn {
		switch other, err := storedBundle(ctx, c, dependency.Name); {
		case err != nil:
			notes = append(notes,
				fmt.Sprintf("The rollout needs bundle %s to be Ready, which could not be checked.", dependency.Name))
		case other == nil:
			notes = append(notes, fmt.Sprintf("The rollout waits for bundle %s, which is not in the cluster. "+
				"What that installs is not part of this plan.", dependency.Name))
		case view.VerdictOf(other).State != report.Ready:
			notes = append(notes, fmt.Sprintf("The rollout waits for bundle %s, which is %s.",
				dependency.Name, view.VerdictOf(other).State))
		}
	}
	if query.Bundle == query.Live {
		verdict := view.VerdictOf(query.Live)
		if verdict.State == report.Stalled && verdict.Reason != v1alpha1.ReasonRolledBack {
			notes = append(notes,
				fmt.Sprintf("The bundle is stalled with %s. `kubectl bundle status %s` gives the cause.",
					verdict.Reason, query.Live.Name))
		}
	}
	return notes
}
