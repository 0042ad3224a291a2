package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// Query asks what the engine would do about a bundle.
type Query struct {
	// Bundle is the bundle as it would be, and Live as it is, or nil.
	Bundle, Live *v1alpha1.PlatformBundle
	// Config leads to the cluster, and State to the one whose Namespace holds the operator's state.
	Config, State *rest.Config
	Namespace     string
	// Stateless means that State is an empty stand-in, so that the bundle's past has to be read from its objects.
	Stateless bool
	// Pipeline needs no Reserved.
	Pipeline build.Pipeline
	Exists   func(context.Context, store.Holder) bool
	// Moving holds the objects that other bundles of the same change drop or gain, each with the bundle that it goes to.
	Moving map[manifest.ID]string
}

// seer is a pass that cannot write. It takes each object as far as the engine would, and notes the write that was
// held back.
type seer struct {
	*pass
	query    Query
	forecast *Forecast
	// stored is the release that was current before the reading.
	stored      *release.Release
	storedSteps map[manifest.ID]*order.Step
	// applied holds, by hash, the forms that live objects may have been given.
	applied map[string]*manifest.Object
	// readers holds the components that read Secrets, and tainted those of them whose Secrets may have changed since
	// their stored render was made.
	readers, tainted map[string]bool
	// manifests holds, by component, the objects of the Helm release that it takes over.
	manifests map[string]func() []manifest.Document
}

// Foresee changes nothing: its connections are read-only. What would stall the bundle is among the forecast's faults.
func Foresee(ctx context.Context, query Query) (*Forecast, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, err := newSeer(ctx, query)
	if err != nil {
		return nil, err
	}
	if query.Stateless {
		s.surmise(ctx)
	}
	s.noteOrphans()
	s.serveRegeneration()
	s.serveRollback()
	if err := s.see(ctx); err != nil {
		return nil, err
	}
	if proceed, err := s.foreseeReading(ctx); !proceed {
		return s.forecast, err
	}
	if err := s.see(ctx); err != nil {
		return nil, err
	}
	finishes := !s.record.Complete
	s.findManifests(ctx)
	if err := s.foreseeObjects(ctx); err != nil {
		return nil, err
	}
	if err := s.foreseeHooks(ctx); err != nil {
		return nil, err
	}
	if finishes {
		s.foreseeDepartures()
		err = s.foreseePruning(ctx)
	}
	s.gatherWarnings()
	return s.forecast, cmp.Or(err, ctx.Err())
}

func newSeer(ctx context.Context, query Query) (*seer, error) {
	wake := func(string) {}
	c, err := kube.New(ctx, readonly.Config(query.Config), wake)
	if err != nil {
		return nil, err
	}
	store, err := store.NewStore(readonly.Config(query.State), query.Namespace)
	if err != nil {
		return nil, err
	}
	query.Pipeline.Reserved = store.Reserved
	e := NewEngine(Options{Pipeline: &query.Pipeline, Options: certs.Options{Store: store, Wake: wake}, Exists: query.Exists})
	if err := c.Sync(ctx); err != nil {
		return nil, err
	}
	if err := e.claims.load(ctx); err != nil {
		return nil, err
	}
	e.claims.release(query.Bundle.Name, query.Moving)
	bundle := query.Bundle.DeepCopy()
	session, err := e.open(ctx, c, bundle)
	if err != nil {
		return nil, err
	}
	bundle = session.withNulls(bundle)
	s := &seer{query: query, forecast: &Forecast{}, stored: session.record.Current, pass: &pass{
		Engine: e, session: session, bundle: bundle, spec: specDigest(&bundle.Spec), now: time.Now(), holds: map[string]*hooks.Hold{},
	}}
	s.reader.last = &reading{spec: s.spec}
	if bundle.Spec.Suspend {
		bundle.Spec.Suspend = false
		s.note("The bundle is suspended. This is what happens once it is resumed.")
	}
	if account := s.cluster.Account; account != "" && !mayImpersonate(ctx, s.cluster) {
		s.cluster, s.keeper = c, certs.NewKeeper(e.Options.Options, c)
		s.note("You may not impersonate %s, so the cluster was read as you, and that account's permissions were not checked.", account)
	}
	return s, nil
}

func mayImpersonate(ctx context.Context, as *kube.Cluster) bool {
	_, err := as.Get(ctx, kube.Ref{Resource: watch.Namespaces.Resource, Name: "default"})
	return !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "cannot impersonate")
}

func (s *seer) note(format string, args ...any) {
	s.forecast.Notes = append(s.forecast.Notes, fmt.Sprintf(format, args...))
}

// see starts the watches that a pass has, and waits until each has an answer or has failed.
func (s *seer) see(ctx context.Context) error {
	s.follow()
	targets := certs.Targets(s.bundle, s.plan)
	for id, entry := range s.record.Inventory {
		if kind := s.kinds.get(id.GroupKind()); kind.Serves(entry.Version) {
			targets = append(targets, kind.Ref(entry.Version, id).Target())
		}
	}
	return wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(targets, func(target watch.Target) bool {
			_, seen := s.cluster.Watches.Get(target, kube.Ref{}.Key())
			return seen == watch.Starting
		}), nil
	})
}

// foreseeReading makes the output that would be rolled out the current one. It reports whether there is any.
func (s *seer) foreseeReading(ctx context.Context) (bool, error) {
	f := s.forecast
	s.rememberApplied()
	secrecyErr := s.readSecrecy(ctx)
	if f.Held = s.awaiting() && s.query.Bundle == s.query.Live && !s.reader.outdated; f.Held {
		s.readApproved(ctx)
	} else {
		token := s.bundle.Annotations[v1alpha1.ReconcileAnnotation]
		s.read(ctx, token, token != "" && token != s.reader.served && s.query.Live != nil)
	}
	r := s.reader.running
	defer r.stop()
	select {
	case <-r.done:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	f.Secrets, f.Faults = union(f.Secrets, r.Secrets), r.Faults
	if !f.Held && r.fault == nil && s.needsApproval(r) {
		s.note("The operator holds this output until it is approved, as %s.", s.whyHeld(r.Release))
	}
	switch {
	case len(f.Faults) == 0 && r.fault != nil:
		return false, r.fault
	case slices.ContainsFunc(f.Faults, spoilsOutput):
		return false, nil
	case f.Held && secrecyErr != nil:
		return false, fmt.Errorf("the plan cannot be shown without the Secrets whose values it has to hide: %w", secrecyErr)
	case s.rejected(r):
		s.note("The bundle is rolled back (%s). Its spec is tried again when it changes, or after `kubectl bundle reconcile %s`.",
			s.record.Rollback.Message, s.bundle.Name)
	case !s.adopt(r):
		f.Plan = r.Plan
		return false, nil // The survey has named the bundle that holds the object.
	}
	s.dropPending()
	s.foreseeRegenerations(r)
	if r.permissions != nil && r.permissions.lacks != "" {
		f.Warnings = append(f.Warnings, r.permissions.lacks)
	}
	f.Plan, f.Versions, f.Warnings = s.plan, history.Versions(s.stored, s.record.Current), append(f.Warnings, r.cautions...)
	s.reader.last.Secrets = f.Secrets
	return true, nil
}

// spoilsOutput is false for the faults that are about the cluster, and leave the output whole.
func spoilsOutput(f *fault.Fault) bool {
	return f.Reason != v1alpha1.ReasonOwnershipConflict && f.Reason != v1alpha1.ReasonUnsafeCRDChange
}

func (s *seer) rememberApplied() {
	s.applied = map[string]*manifest.Object{}
	for _, object := range s.previous {
		s.applied[object.Hash] = object
	}
	if s.plan != nil {
		s.storedSteps = s.plan.Steps
	}
	for _, step := range s.storedSteps {
		s.applied[step.Hash] = step.Object
	}
}

func (s *seer) gatherWarnings() {
	f := s.forecast
	f.Warnings = slices.Concat(f.Warnings, s.trust.Warnings, s.trust.Waiting, s.notes)
	for _, d := range s.drifts {
		f.Warnings = append(f.Warnings, d.Message+"; it is left as it is")
	}
}
