package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Query asks, from outside the operator, what it would do about a bundle.
type Query struct {
	// Bundle is the bundle as it would be, and Live as it is, or nil.
	Bundle, Live *v1alpha1.PlatformBundle
	// Config leads to the cluster, whose Namespace holds the operator's state.
	Config    *rest.Config
	Namespace string
	// Stateless means that the state cannot be read, so that the bundle's past has to be guessed from its objects.
	Stateless bool
	// Pipeline needs no Reserved.
	Pipeline build.Pipeline
	Exists   func(context.Context, store.Holder) bool
	// Moving holds the objects that other bundles of the same change drop or gain,
	// each with the bundle that it goes to.
	Moving map[manifest.ID]string
}

// Ask changes nothing: its connections are read-only. What would stall the bundle is among the preview's faults.
func Ask(ctx context.Context, query Query) (*Preview, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p, notes, err := query.open(ctx)
	if err != nil {
		return nil, err
	}
	stored := p.revisions.Current
	p.observe(ctx)
	if err := awaitWatches(ctx, p.executor); err != nil {
		return nil, err
	}
	v := newPreviewer(ctx, p.executor, p.session.keeper)
	v.result.Notes, v.stateless = notes, query.Stateless
	if proceed, err := query.build(ctx, p, v); !proceed {
		return v.result, err
	}
	if query.Stateless && query.Live != nil {
		if v.past.Rerendered, err = rerender(ctx, p, query.Live); err != nil {
			return nil, err
		}
	}
	if err := awaitWatches(ctx, p.executor); err != nil {
		return nil, err
	}
	v.result.Versions = history.Versions(stored, p.revisions.Current)
	return v.result, v.run(ctx, query.Moving)
}

// open returns a pass of an engine that cannot write, and what qualifies its answers.
func (query Query) open(ctx context.Context) (_ *pass, notes []string, _ error) {
	wake := func(string) {}
	c, err := kube.New(ctx, readonly.Config(query.Config), wake)
	if err != nil {
		return nil, nil, err
	}
	state, err := store.NewStore(readonly.Config(query.Config), query.Namespace)
	if err != nil {
		return nil, nil, err
	}
	query.Pipeline.Reserved = state.Reserved
	e := NewEngine(
		Options{Pipeline: &query.Pipeline, Options: certs.Options{Store: state, Wake: wake}, Exists: query.Exists})
	bundle := query.Bundle.DeepCopy()
	var s *session
	if query.Stateless {
		s, err = e.statelessSession(ctx, c, bundle)
	} else {
		s, err = e.sessionOf(ctx, c, bundle)
	}
	if err != nil {
		return nil, nil, err
	}
	e.claims.Free(func(id manifest.ID) bool { return query.Moving[id] == bundle.Name })
	if bundle.Spec.Suspend {
		bundle.Spec.Suspend = false
		notes = append(notes, "The bundle is suspended. This is what happens once it is resumed.")
	}
	if account := s.cluster.Account; account != "" && !mayImpersonate(ctx, s.cluster) {
		s.cluster, s.builder.Cluster, s.keeper = c, c, certs.NewKeeper(e.Options.Options, c)
		notes = append(notes, "You may not impersonate "+account+
			", so the cluster was read as you, and that ServiceAccount's permissions were not checked.")
	}
	if query.Live != nil { // An entry of acceptDataLoss that only the new spec has cannot have been used.
		s.revisions.NoteConsent(revision.Goal{PlatformBundle: query.Live})
	}
	if query.Stateless && query.Live != nil {
		clear(s.revisions.ConsentUsed) // Only the state says which entries are used.
		guessRecord(ctx, s.cluster, s.revisions.Record, query.Live, bundle)
	}
	return e.newPass(s, bundle, revision.Peers{}), notes, nil
}

func mayImpersonate(ctx context.Context, as *kube.Cluster) bool {
	_, err := as.Get(ctx, kube.Ref{Resource: watch.Namespaces.Resource, Name: "default"})
	return !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "cannot impersonate")
}

// awaitWatches starts the watches that a pass has, and waits until each has an answer or has failed.
func awaitWatches(ctx context.Context, x *execute.Executor) error {
	x.Kinds = execute.Follow(x.Scope, nil)
	targets := certs.Targets(x.Goal.PlatformBundle, x.Revisions.Plan)
	for id, entry := range x.Revisions.Inventory {
		if kind := x.Kinds.Get(id.GroupKind()); kind.Serves(entry.Version) {
			targets = append(targets, kind.Ref(entry.Version, id).Target())
		}
	}
	starting := func(target watch.Target) bool {
		_, seen := x.Cluster.Watches.Get(target, types.NamespacedName{})
		return seen == watch.Starting
	}
	return wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(targets, starting), nil
	})
}

// build makes the output that would be rolled out the current one. It reports whether there is any.
func (query Query) build(ctx context.Context, p *pass, v *previewer) (bool, error) {
	result, revisions := v.result, p.revisions
	secrecyErr := query.readSecrecy(ctx, p, v)
	result.Held = revisions.Awaiting(p.goal) && query.Bundle == query.Live && !p.builder.Outdated
	if result.Held {
		p.builder.StartApproved(ctx, p.goal, revisions)
	} else {
		p.builder.Start(ctx, p.goal, revisions, p.builder.Requested(p.goal) && query.Live != nil)
	}
	b, err := p.builder.Await(ctx)
	if err != nil {
		return false, err
	}
	result.Secrets, result.Faults = slices.Concat(result.Secrets, revisions.Secrets, b.Secrets), b.Faults
	if !result.Held && b.Fault == nil && revisions.NeedsApproval(p.goal, b.Output) {
		why := revisions.WhyHeld(p.goal, b.Output.Release)
		result.Notes = append(result.Notes, "The operator holds this output until it is approved, as "+why+".")
	}
	switch {
	case len(b.Faults) == 0 && b.Fault != nil:
		return false, b.Fault
	case slices.ContainsFunc(b.Faults, spoilsOutput):
		return false, nil
	case result.Held && secrecyErr != nil:
		return false, fmt.Errorf("the plan cannot be shown without the Secrets whose values it has to hide: %w",
			secrecyErr)
	case revisions.Rejects(p.goal, b.Output):
		result.Notes = append(result.Notes,
			fmt.Sprintf("The bundle is rolled back (%s). Its spec is tried again when it "+
				"changes, or after `kubectl bundle reconcile %s`.", revisions.Rollback.Message, p.goal.Name))
	case p.intake.claim(b.Output.Plan):
		revisions.Accept(p.goal, b.Output, p.clock.Now)
	default:
		result.Plan = b.Output.Plan
		return false, nil // The ownership check has named the bundle that holds the object.
	}
	if len(b.NotGenerated) > 0 {
		revisions.RefuseRegenerations(b.NotGenerated)
		result.Warnings = refusalWarnings(v1alpha1.Refusals{Regenerate: revisions.Refused.Regenerate})
	}
	if b.Lacks != nil && *b.Lacks != "" {
		result.Warnings = append(result.Warnings, *b.Lacks)
	}
	result.Warnings = append(result.Warnings, b.Output.Cautions...)
	b.Secrets, p.builder.Last = result.Secrets, b
	return true, nil
}

// spoilsOutput is false for the faults that are about the cluster, and leave the output whole.
func spoilsOutput(f *fault.Fault) bool {
	return f.Reason != v1alpha1.ReasonOwnershipConflict && f.Reason != v1alpha1.ReasonUnsafeCRDChange
}

// readSecrecy reads the Secrets of the new spec, whose error it returns, and those of the live one.
func (query Query) readSecrecy(ctx context.Context, p *pass, v *previewer) error {
	// accounted holds the components whose stored render was made from their Secrets as they are now.
	readers, accounted := map[string]bool{}, map[string]bool{}
	var errs []error
	for _, bundle := range slices.Compact([]*v1alpha1.PlatformBundle{query.Bundle, cmp.Or(query.Live, query.Bundle)}) {
		request := build.Request{Spec: &bundle.Spec, Current: p.revisions.Current, Pending: p.revisions.Pending}
		found, err := p.engine.Pipeline.Secrecy(ctx, p.session.cluster, request)
		v.result.Secrets, errs = append(v.result.Secrets, found.Values...), append(errs, err)
		for name, reads := range found.Readers {
			readers[name], accounted[name] = readers[name] || reads, accounted[name] || found.Accounted[name]
		}
	}
	v.taints = func(step *order.Step) bool {
		if v.stored == nil || v.stored.Steps[step.ID] == nil {
			return readers[step.Component]
		}
		stored := v.stored.Steps[step.ID]
		return readers[stored.Component] &&
			(!accounted[stored.Component] || p.revisions.Inventory[step.ID].Hash != stored.Hash)
	}
	if f, ok := errors.AsType[*fault.Fault](errs[0]); ok && f.Reason == v1alpha1.ReasonReferenceMissing {
		return nil // An earlier phase makes it.
	}
	return errs[0]
}
