package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/helmexport"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/store"
)

// ejection is one run of eject. The bundle's eject annotation is set from before the first write until the operator has
// released the component, and every step in between can be repeated.
type ejection struct {
	preview
	wait      waitFlags
	component string
	yes       bool

	client  *bundleClient
	cluster *kube.Cluster
	state   *store.Store
	bundle  *v1alpha1.PlatformBundle
}

func ejectCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "eject NAME",
		Short: "Give a bundle, or one of its components, to Helm",
		Long: `Write a Helm release for each chart, give Helm its objects, and then delete the
bundle, or take the component out of its spec. Nothing restarts. If this is
interrupted, run it again.`,
		Example: `  kubectl bundle eject platform --component grafana
  kubectl bundle eject platform --yes`,
		Args: argumentCount(1, 1), ValidArgsFunction: env.completeBundleName,
	}
	e := &ejection{preview: preview{Env: env}}
	e.addStateFlag(command)
	e.addMirrorsFlag(command)
	command.Flags().StringVar(&e.component, "component", "", "Eject only this component")
	command.Flags().BoolVarP(&e.yes, "yes", "y", false, "Do not ask")
	command.Flags().DurationVar(&e.wait.timeout, "timeout", answerTimeout,
		"How long to wait for each answer of the operator, or 0 for no limit")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if command.Flags().Changed("component") && (e.component == "" || e.component == v1alpha1.EjectAll) {
			return usageError(command, errors.New("--component takes a name; leave it out for the whole bundle"))
		}
		name, err := bundleName(args[0])
		if err != nil {
			return err
		}
		if e.client, err = env.bundleClient(); err != nil {
			return err
		}
		return e.run(command.Context(), name)
	}
	return command
}

func (e *ejection) run(ctx context.Context, name string) (err error) {
	if e.cluster, err = kube.New(ctx, e.client.config, func(string) {}); err != nil {
		return err
	}
	if e.bundle, err = e.client.named(ctx, name); err != nil {
		return e.unlessDone(ctx, name, err)
	}
	if e.state, err = e.openStateUnlessDeleted(ctx); err != nil {
		return err
	}
	components, begun := componentNames(&e.bundle.Spec), e.bundle.Annotations[v1alpha1.EjectAnnotation]
	if slices.Equal(components, []string{e.component}) && begun != e.component {
		e.component = "" // A bundle cannot be empty.
	}
	switch {
	case begun != "" && begun != cmp.Or(e.component, v1alpha1.EjectAll):
		return fmt.Errorf("another eject of bundle %s has not finished; first run `%s`", name, ejectLine(name, begun))
	case begun == v1alpha1.EjectAll && !revision.Ejecting(e.bundle):
		return e.awaitDeletion(ctx)
	case begun != "" && !revision.Ejecting(e.bundle):
		return e.awaitRelease(ctx)
	case e.component != "" && !slices.Contains(components, e.component):
		return e.unlessDone(ctx, name, fmt.Errorf("bundle %s has no component %q; choose from %s",
			name, e.component, strings.Join(components, ", ")))
	case begun == "":
		if err := e.refusal(); err != nil {
			return err
		}
	}
	return e.eject(ctx, begun != "")
}

// openStateUnlessDeleted returns nil for a deleted bundle that is not waiting for its eject: its state may be gone.
func (e *ejection) openStateUnlessDeleted(ctx context.Context) (*store.Store, error) {
	if !e.bundle.DeletionTimestamp.IsZero() && !revision.Ejecting(e.bundle) {
		if e.bundle.Annotations[v1alpha1.EjectAnnotation] != v1alpha1.EjectAll {
			return nil, fmt.Errorf("bundle %s is being deleted", e.bundle.Name)
		}
		return nil, nil
	}
	return e.openState(ctx, e.client, e.bundle)
}

func ejectLine(bundle, component string) string {
	if component == "" || component == v1alpha1.EjectAll {
		return "kubectl bundle eject " + bundle
	}
	return "kubectl bundle eject " + bundle + " --component " + component
}

// unlessDone returns the error for what is missing, unless an earlier run has ejected it.
func (e *ejection) unlessDone(ctx context.Context, bundle string, missing error) error {
	releases, _ := helmrelease.Ejected(ctx, e.cluster, bundle, e.component) // With no answer, it is just missing.
	if len(releases) == 0 {
		return missing
	}
	fmt.Fprintf(e.Out, "That is ejected already. Helm has %s.\n", strings.Join(releases, ", "))
	return nil
}

// refusal keeps the change of spec that ends an eject from setting anything else off.
func (e *ejection) refusal() error {
	b := e.bundle
	switch verdict := view.VerdictOf(b); {
	case b.Annotations[v1alpha1.FleetAnnotation] != "":
		return fmt.Errorf("bundle %s is written by fleet %s, which would put it back: first take the cluster out of "+
			"the fleet, with removalPolicy Orphan, and then run `kubectl annotate pb/%[1]s %[3]s-`",
			b.Name, b.Annotations[v1alpha1.FleetAnnotation], v1alpha1.FleetAnnotation)
	case e.component == "":
		return nil
	case verdict.State != report.Ready && verdict.Reason != v1alpha1.ReasonDegraded && !b.Spec.Suspend:
		return fmt.Errorf("bundle %s is %s, and a component can be ejected only once its spec is rolled out; "+
			"see `kubectl bundle status %[1]s`", b.Name, verdict.State)
	}
	return refuseSuspended(b)
}

func (e *ejection) eject(ctx context.Context, resumed bool) error {
	export, err := e.prepare(ctx, resumed)
	if err != nil {
		return err
	}
	if err := e.confirmExport(ctx, export); err != nil {
		return err
	}
	if err := e.freeze(ctx, export.Record); err != nil {
		return err
	}
	if err := export.Run(ctx); err != nil {
		return fmt.Errorf("%w; the operator leaves the bundle alone until you run `%s` again",
			err, ejectLine(e.bundle.Name, e.component))
	}
	if e.component == "" {
		return e.deleteBundle(ctx)
	}
	return e.removeComponent(ctx)
}

func (e *ejection) prepare(ctx context.Context, resumed bool) (*helmexport.Export, error) {
	record, err := e.state.Load(ctx, e.bundle.Name)
	if err != nil {
		return nil, err
	}
	if !record.Complete || record.Current == nil || record.BundleUID != e.bundle.UID {
		remedy := "wait for it, or roll it back"
		if resumed {
			remedy = "to let it go on, remove the annotation " + v1alpha1.EjectAnnotation
		}
		return nil, fmt.Errorf("bundle %s has not finished its rollout, so no Helm release would match what runs: %s",
			e.bundle.Name, remedy)
	}
	if err := e.cluster.Sync(ctx); err != nil {
		return nil, err
	}
	pipeline, closeIt, err := e.newPipeline()
	if err != nil {
		return nil, err
	}
	defer closeIt()
	pipeline.Reserved = e.state.Reserved
	current := report.Revision{Release: record.Current}
	recoverValues(ctx, &pipeline, e.cluster, e.bundle, &current)
	record.Current = current.Release
	return helmexport.Prepare(ctx, helmexport.Request{
		Bundle: e.bundle, Record: record, Component: e.component, Resumed: resumed,
		Cluster: e.cluster, Pipeline: &pipeline,
	})
}

func (e *ejection) confirmExport(ctx context.Context, export *helmexport.Export) error {
	var releases []string
	for _, s := range export.Releases {
		releases = append(releases, fmt.Sprintf("%s/%s, of chart %s %s, from component %s",
			s.Release.Namespace, s.Release.Name, s.Release.Chart.Name(), s.Release.Chart.Metadata.Version, s.Component))
	}
	title, notes := "Component "+e.component+" leaves bundle "+e.bundle.Name, export.Notes
	if e.component == "" {
		title, notes = "Bundle "+e.bundle.Name+" is deleted", append(notes, e.dependentNotes(ctx)...)
	}
	e.page(e.Out).Ejection(title+". Its objects stay, and their drift is no longer repaired.", releases, notes)
	if e.yes {
		return nil
	}
	if !e.interactive() {
		return errors.New("there is no terminal to ask on; to eject, pass --yes")
	}
	return e.confirm(ctx, "Eject it?", "Nothing was ejected.")
}

func (e *ejection) dependentNotes(ctx context.Context) (notes []string) {
	bundles, _ := e.client.all(ctx) // The right to list them is not needed to eject one.
	for _, other := range bundles {
		if slices.Contains(other.Spec.DependsOn, v1alpha1.Dependency{Name: e.bundle.Name}) {
			notes = append(notes, fmt.Sprintf("Bundle %s rolls out no change until you take %s out of its dependsOn.",
				other.Name, e.bundle.Name))
		}
	}
	return notes
}

// freeze returns once the operator sends nothing for the bundle, provided that record is still its state.
func (e *ejection) freeze(ctx context.Context, record *store.Record) (err error) {
	before := e.bundle.Generation
	if !revision.Ejecting(e.bundle) {
		what := cmp.Or(e.component, v1alpha1.EjectAll)
		if e.bundle, err = e.client.annotate(ctx, e.bundle.Name, v1alpha1.EjectAnnotation, what); err != nil {
			return err
		}
	}
	frozen := func(b *v1alpha1.PlatformBundle) bool { return view.VerdictOf(b).Reason == v1alpha1.ReasonEjecting }
	if err := e.await(ctx, frozen); err != nil {
		return err
	}
	now, err := e.state.Load(ctx, e.bundle.Name)
	if err != nil || now.Complete && now.Current.Equal(record.Current) && e.bundle.Generation == before {
		return err
	}
	if err := e.thaw(ctx); err != nil {
		return err
	}
	return fmt.Errorf("bundle %s has changed meanwhile, and was not ejected; run this again", e.bundle.Name)
}

func (e *ejection) await(ctx context.Context, answered func(*v1alpha1.PlatformBundle) bool) error {
	_, err := e.wait.await(ctx, e.client, noDisplay{}, goal{written: e.bundle, answered: answered, enough: isAnswered})
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Status != ExitNo {
		return &ExitError{exit.Status, fmt.Errorf("the operator has not answered yet; once it runs, finish with `%s`",
			ejectLine(e.bundle.Name, e.component))}
	}
	return err
}

func (e *ejection) thaw(ctx context.Context) error {
	_, err := e.client.merge(ctx, e.bundle.Name,
		manifest.Fields{"metadata": manifest.Fields{"annotations": manifest.Fields{v1alpha1.EjectAnnotation: nil}}})
	return err
}

func (e *ejection) deleteBundle(ctx context.Context) error {
	if e.bundle.Spec.DeletionPolicy != v1alpha1.DeletionPolicyOrphan || e.bundle.Spec.Suspend {
		spec := manifest.Fields{"deletionPolicy": v1alpha1.DeletionPolicyOrphan, "suspend": nil}
		if _, err := e.client.merge(ctx, e.bundle.Name, manifest.Fields{"spec": spec}); err != nil {
			return err
		}
	}
	err := e.client.Delete(ctx, e.bundle.Name, *metav1.NewPreconditionDeleteOptions(string(e.bundle.UID)))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting bundle %s: %w", e.bundle.Name, err)
	}
	return e.awaitDeletion(ctx)
}

func (e *ejection) awaitDeletion(ctx context.Context) error {
	// A wait ends with ExitNo when its bundle is gone.
	err := e.await(ctx, func(*v1alpha1.PlatformBundle) bool { return false })
	if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Status != ExitNo {
		return err
	}
	fmt.Fprintf(e.Out, "\nBundle %s is ejected. Delete its file too, so that nothing applies it again.\n",
		e.bundle.Name)
	return nil
}

// removeComponent also removes a phase that has no other.
func (e *ejection) removeComponent(ctx context.Context) (err error) {
	operations := []manifest.Fields{{"op": "test", "path": "/metadata/generation", "value": e.bundle.Generation}}
	for i, phase := range e.bundle.Spec.Phases {
		at := slices.IndexFunc(phase.Components, func(c v1alpha1.Component) bool { return c.Name == e.component })
		path := fmt.Sprintf("/spec/phases/%d", i)
		if len(phase.Components) > 1 {
			path += fmt.Sprintf("/components/%d", at)
		}
		if at >= 0 {
			operations = append(operations, manifest.Fields{"op": "remove", "path": path})
		}
	}
	name := e.bundle.Name
	e.bundle, err = e.client.Patch(ctx, name, types.JSONPatchType, encodeJSON(operations),
		metav1.PatchOptions{FieldManager: requestManager})
	if err != nil {
		return fmt.Errorf("taking the component out of the spec: %w; run `%s` again", err, ejectLine(name, e.component))
	}
	return e.awaitRelease(ctx)
}

// awaitRelease keeps the annotation until the stored state has dropped the component. Without it, the
// objects would be pruned.
func (e *ejection) awaitRelease(ctx context.Context) error {
	if err := e.await(ctx, nil); err != nil {
		return err
	}
	record, err := e.state.Load(ctx, e.bundle.Name)
	if err != nil {
		return err
	}
	if record.Current.ByName()[e.component] != nil {
		return fmt.Errorf("the bundle still has the component; see `kubectl bundle status %s`, and then run `%s` again",
			e.bundle.Name, ejectLine(e.bundle.Name, e.component))
	}
	if err := e.thaw(ctx); err != nil {
		return err
	}
	fmt.Fprintf(e.Out, "\nComponent %s is ejected. Take it out of the bundle's file too, before you next apply that.\n",
		e.component)
	return nil
}
