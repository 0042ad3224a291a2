package cli

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

func (r fleetRequests) rotateCA(ctx context.Context, c *bundleClient, fleet *v1alpha1.PlatformFleet) error {
	// A rotation is the way out of a root conflict.
	conflict := report.NewFleet(fleet).Reason == v1alpha1.ReasonMeshRootConflict
	if err := refuseFleetRotation(fleet, conflict); err != nil {
		return err
	}
	written, err := c.fleets.annotate(ctx, fleet.Name, v1alpha1.RotateCAAnnotation, newToken())
	if err != nil {
		return err
	}
	if ca := fleet.Status.Authority; !conflict && ca.Stage != v1alpha1.StageStable {
		fmt.Fprintf(r.Out, "The root of fleet %s is changing, in stage %s. This rotation is queued.\n",
			fleet.Name, ca.Stage)
		return nil
	} else if !r.wait.wait {
		fmt.Fprintf(r.Out, "Asked for a rotation of the root of fleet %s.\n", fleet.Name)
		return nil
	}
	_, err = r.wait.awaitFleets(ctx, c, noDisplay{}, fleetGoal{
		written: written, enough: func(report.Fleet) bool { return true },
		answered: func(f *v1alpha1.PlatformFleet) bool {
			ca := f.Status.Authority
			return ca != nil && ca.LastHandledRotation == f.Annotations[v1alpha1.RotateCAAnnotation]
		},
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(r.Out, "The root of fleet %[1]s is being rotated. The new one signs %[2]s after every\n"+
		"member publishes it. To follow it:\n  kubectl bundle status fleet/%[1]s\n",
		fleet.Name, duration.HumanDuration(fleet.Spec.Authority.GetOverlap()))
	return nil
}

func refuseFleetRotation(fleet *v1alpha1.PlatformFleet, conflict bool) error {
	switch ca := fleet.Spec.Authority; {
	case ca == nil:
		return fmt.Errorf("fleet %s has no root of its own; set spec.authority, or rotate each member's bundle there",
			fleet.Name)
	case conflict:
	case ca.SecretRef != nil:
		return fmt.Errorf("fleet %s signs with your own CA; to rotate it, put a new one in Secret %s/%s",
			fleet.Name, ca.SecretRef.Namespace, ca.SecretRef.Name)
	case fleet.Status.Authority == nil:
		return fmt.Errorf("fleet %s has no CA to rotate, as it has reached no member yet", fleet.Name)
	}
	return refuseSuspendedFleet(fleet)
}
