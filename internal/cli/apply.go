package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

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
		Short: "Apply bundles and fleets, and follow their rollout",
		Long: `Apply bundles and fleets with server-side apply, and follow their rollout. Other
objects in the files, such as ConfigMaps of values, are applied first. The objects
that an existing bundle will delete are listed before anything is applied.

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
		bundles, fleets, err := a.applyAll(ctx, in)
		if err != nil {
			return err
		}
		wait.began = time.Now()
		err = wait.awaitRollout(ctx, env, a.client, bundles...)
		if exit, ok := errors.AsType[*ExitError](err); err != nil && (!ok || exit.Status != ExitHeld) {
			return err
		}
		return cmp.Or(wait.awaitFleetRollout(ctx, env, a.client, fleets...), err)
	}
	return command
}

// applyAll has the server try every object before it changes anything.
func (a *fileApplier) applyAll(ctx context.Context, in *input) ([]goal, []fleetGoal, error) {
	trials := make([]trial, len(in.Bundles))
	for i, document := range in.Bundles {
		live, err := a.client.inheritFields(ctx, document.name)
		if err != nil {
			return nil, nil, err
		}
		if live != nil && live.DeletionTimestamp != nil {
			fmt.Fprintf(a.env.ErrOut, "Warning: bundle %s is being uninstalled. Apply it again once it is gone.\n",
				live.Name)
		}
		result, err := a.client.apply(ctx, document.Document, live, a.force, metav1.DryRunAll)
		if err != nil {
			return nil, nil, err
		}
		if warning := editIsPutBack(live); warning != "" && result.Generation != live.Generation {
			fmt.Fprintln(a.env.ErrOut, "Warning:", warning)
		}
		trials[i] = trial{live: live, result: result}
	}
	fleets, err := a.tryFleets(ctx, in.Fleets)
	if err != nil {
		return nil, nil, err
	}
	othersChange, err := a.applyOthers(ctx, in.Others, metav1.DryRunAll)
	if err != nil {
		return nil, nil, err
	}
	a.announceDeletions(ctx, in, trials, othersChange)
	othersChanged, err := a.applyOthers(ctx, in.Others)
	if err != nil {
		return nil, nil, err
	}
	goals := make([]goal, len(in.Bundles))
	for i, document := range in.Bundles {
		if document.bundle.Annotations[v1alpha1.ReconcileAnnotation] != "" {
			goals[i].answered = reconcileAnswered
		}
		name, before := document.name, trials[i].live
		if goals[i].written, err = a.client.apply(ctx, document.Document, before, a.force); err != nil {
			return nil, nil, err
		}
		a.report(bundleKind+" "+name, before == nil, before != nil && !sameDeclaration(before, goals[i].written))
		// New values in a ConfigMap make no new generation,
		// so only an answered request tells the old Ready from the new.
		if before != nil && othersChanged && !goals[i].written.Spec.Suspend {
			goals[i], err = a.client.request(ctx, name, v1alpha1.ReconcileAnnotation, reconcileAnswered)
			if err != nil {
				return nil, nil, err
			}
		}
	}
	fleetGoals, err := a.applyFleets(ctx, fleets, othersChanged)
	return goals, fleetGoals, err
}

func sameDeclaration(a, b metav1.Object) bool {
	return a.GetGeneration() == b.GetGeneration() && maps.Equal(a.GetLabels(), b.GetLabels()) &&
		maps.Equal(a.GetAnnotations(), b.GetAnnotations())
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

// inheritFields returns the live object, or nil. It takes over the fields of kubectl's client-side commands, or else a
// component that was removed from the file would stay.
func (c objectClient[T, L]) inheritFields(ctx context.Context, name string) (none T, err error) {
	var live T
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		if live, err = c.Get(ctx, name, metav1.GetOptions{}); err != nil {
			return err
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, clientSideManagers, applyManager)
		if err == nil && patch != nil {
			_, err = c.Patch(ctx, name, types.JSONPatchType,
				patch, metav1.PatchOptions{FieldManager: applyManager})
		}
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return none, nil
	case err != nil:
		return none, explainRequest(err)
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
