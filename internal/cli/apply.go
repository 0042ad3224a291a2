package cli

import (
	"context"
	"fmt"
	"maps"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// applyManager is that of `kubectl apply --server-side`, so that the two can take turns with one file.
const applyManager = "kubectl"

// clientSideManagers are those that send a whole file by other means than server-side apply.
var clientSideManagers = sets.New("kubectl-client-side-apply", "kubectl-create", emptyingManager)

// fileApplier sends the objects of -f.
type fileApplier struct {
	env    *Env
	client *bundleClient
	force  bool
}

func applyCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "apply -f FILE",
		Short: "Apply bundles, and follow their rollout",
		Long: `Apply bundles with server-side apply, and follow their rollout. Other objects in
the files, such as ConfigMaps of values, are applied first. The objects that an
existing bundle will delete are listed before anything is applied.

Exit status: 0 ready, 1 stalled, 2 error, 3 timed out, 4 awaiting approval or
suspended.`,
		Example: `  kubectl bundle apply -f mesh.yaml
  kubectl bundle apply -f - --wait=false < mesh.yaml`,
		Args: argumentCount(0, 0),
	}
	a := &fileApplier{env: env}
	command.Flags().BoolVar(&a.force, "force-conflicts", false, "Take over fields that another manager has set")
	files, wait := addInputFlags(command), addWaitFlags(command, rolloutTimeout)
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		in, err := env.readInput(ctx, files)
		if err != nil {
			return err
		}
		if err := in.refusal(); err != nil {
			return err
		}
		if a.client, err = env.bundleClient(); err != nil {
			return err
		}
		goals, err := a.applyAll(ctx, in)
		if err != nil {
			return err
		}
		return wait.awaitRollout(ctx, env, a.client, goals...)
	}
	return command
}

// applyAll has the server try every object before it changes anything.
func (a *fileApplier) applyAll(ctx context.Context, in *input) ([]goal, error) {
	trials := make([]trial, len(in.Bundles))
	for i, document := range in.Bundles {
		live, err := a.inheritFields(ctx, document.name)
		if err != nil {
			return nil, err
		}
		if live != nil && live.DeletionTimestamp != nil {
			fmt.Fprintf(a.env.ErrOut, "Warning: bundle %s is being uninstalled. Apply it again once it is gone.\n",
				live.Name)
		}
		result, err := a.applyBundle(ctx, document, live, metav1.DryRunAll)
		if err != nil {
			return nil, err
		}
		trials[i] = trial{live: live, result: result}
	}
	othersChange, err := a.applyOthers(ctx, in.Others, metav1.DryRunAll)
	if err != nil {
		return nil, err
	}
	a.announceDeletions(ctx, in, trials, othersChange)
	othersChanged, err := a.applyOthers(ctx, in.Others)
	if err != nil {
		return nil, err
	}
	goals := make([]goal, len(in.Bundles))
	for i, document := range in.Bundles {
		if document.bundle.Annotations[v1alpha1.ReconcileAnnotation] != "" {
			goals[i].answered = reconcileAnswered
		}
		name, before := document.name, trials[i].live
		if goals[i].written, err = a.applyBundle(ctx, document, before); err != nil {
			return nil, err
		}
		a.report(bundleKind+" "+name, before == nil, before != nil && !sameDeclaration(before, goals[i].written))
		// New values in a ConfigMap make no new generation,
		// so only an answered request tells the old Ready from the new.
		if before != nil && othersChanged && !goals[i].written.Spec.Suspend {
			goals[i], err = a.client.request(ctx, name, v1alpha1.ReconcileAnnotation, reconcileAnswered)
			if err != nil {
				return nil, err
			}
		}
	}
	return goals, nil
}

func sameDeclaration(a, b *v1alpha1.PlatformBundle) bool {
	return a.Generation == b.Generation && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations)
}

func (a *fileApplier) report(object string, created, changed bool) {
	outcome := "unchanged"
	if created {
		outcome = "created"
	} else if changed {
		outcome = "configured"
	}
	fmt.Fprintln(a.env.Out, object, outcome)
}

// inheritFields returns the live bundle, or nil. It takes over the fields of kubectl's client-side commands, or else a
// component that was removed from the file would stay.
func (a *fileApplier) inheritFields(ctx context.Context, name string) (live *v1alpha1.PlatformBundle, err error) {
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		if live, err = a.client.Get(ctx, name, metav1.GetOptions{}); err != nil {
			return err
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, clientSideManagers, applyManager)
		if err == nil && patch != nil {
			_, err = a.client.Patch(ctx, name, types.JSONPatchType,
				patch, metav1.PatchOptions{FieldManager: applyManager})
		}
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, explainRequest(err)
	}
	return live, nil
}

// declaredFields leaves out what the server adds, so that the output of `kubectl get` can be applied.
func declaredFields(fields manifest.Fields) manifest.Fields {
	fields = runtime.DeepCopyJSON(fields)
	delete(fields, "status")
	for _, key := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp"} {
		delete(manifest.Map(fields, "metadata"), key)
	}
	return fields
}
