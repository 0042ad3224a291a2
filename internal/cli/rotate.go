package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
)

func rotateCACommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "rotate-ca NAME",
		Short: "Start a rotation of a bundle's or a fleet's root certificate",
		Long: `Start a rotation of a bundle's or a fleet's root certificate. The command returns
once it has begun. Its two stages each last at least spec.authority.overlap, 48h by
default. A fleet's members go through them together.`,
	}
	wait := addWaitFlags(command, answerTimeout)
	run := func(ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle) error {
		// A rotation is the way out of a root conflict.
		conflict := view.VerdictOf(bundle).Reason == v1alpha1.ReasonMeshRootConflict
		if err := refuseRotation(bundle); err != nil && (!conflict || bundle.Spec.FleetAuthority) {
			return err
		}
		g, err := client.request(ctx, bundle.Name, v1alpha1.RotateCAAnnotation, func(b *v1alpha1.PlatformBundle) bool {
			return b.Status.Authority != nil &&
				b.Status.Authority.LastHandledRotation == b.Annotations[v1alpha1.RotateCAAnnotation]
		})
		if err != nil {
			return err
		}
		if ca := bundle.Status.Authority; !conflict && ca.Stage != v1alpha1.StageStable {
			fmt.Fprintf(env.Out, "A rotation of %s is under way, in stage %s. Another will follow it.\n",
				bundle.Name, ca.Stage)
			return nil
		} else if !wait.wait {
			fmt.Fprintf(env.Out, "Asked for a rotation of the root of %s.\n", bundle.Name)
			return nil
		}
		g.enough = isAnswered
		if _, err := wait.await(ctx, client, noDisplay{}, g); err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "The root of %[1]s is being rotated. The new one is published beside the old,\n"+
			"and signs after %[2]s. To follow it:\n  kubectl bundle status %[1]s\n",
			bundle.Name, duration.HumanDuration(bundle.Spec.GetAuthority().GetOverlap()))
		return nil
	}
	return env.onBundleOrFleet(command, run, fleetRequests{env, wait}.rotateCA)
}

func refuseRotation(bundle *v1alpha1.PlatformBundle) error {
	if bundle.Spec.FleetAuthority {
		return fmt.Errorf("bundle %[1]s signs under the root of its fleet; on the hub, run "+
			"`kubectl bundle rotate-ca fleet/%[1]s`", bundle.Name)
	}
	if own := bundle.Spec.GetAuthority().SecretRef; own != nil {
		return fmt.Errorf("bundle %s signs with your own CA; to rotate it, put a new one in Secret %s/%s",
			bundle.Name, own.Namespace, own.Name)
	}
	if bundle.Status.Authority == nil {
		return fmt.Errorf("bundle %s has no CA to rotate, as it has issued no certificate", bundle.Name)
	}
	return nil
}
