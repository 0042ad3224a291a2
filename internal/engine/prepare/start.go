package prepare

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Start runs a build of the goal from its sources. requested means that the reconcile annotation asks for it.
func (b *Builder) Start(ctx context.Context, goal revision.Goal, revisions *revision.Revisions, requested bool) {
	request := build.Request{
		Spec: goal.Spec.DeepCopy(), Current: revisions.Current,
		Previous: revisions.Previous, Pending: revisions.Pending,
		Installed: maps.Clone(revisions.Installed), Settled: revisions.SettledComponents(), Refetch: requested,
		Secrets: revisions.Secrets, Regenerate: revisions.Regenerating, Ownership: b.ownership(revisions),
	}
	started := &Build{token: b.Served, Output: revision.Output{Requested: requested}}
	if requested {
		started.token = goal.Annotations[v1alpha1.ReconcileAnnotation]
	}
	b.Outdated = false
	b.start(ctx, goal, revisions, started, func(ctx context.Context) build.Result {
		return b.Pipeline.Build(ctx, b.Cluster, request)
	})
}

// StartApproved checks the held release against the cluster as it now is. It needs no source, which may have moved on.
func (b *Builder) StartApproved(ctx context.Context, goal revision.Goal, revisions *revision.Revisions) {
	held := build.Result{Release: revisions.Pending}
	if b.Last != nil {
		held.References, held.Secrets = b.Last.References, b.Last.Secrets
	}
	started := &Build{token: b.Served, LastBuild: revision.LastBuild{OfApproved: true}}
	b.start(ctx, goal, revisions, started, func(context.Context) build.Result {
		held.Plan, held.Faults = order.Build(held.Release, b.Cluster.Surroundings())
		return held
	})
}

// start runs a build, which outlives this pass. It ends with the next spec, with its Builder, or with the process.
func (b *Builder) start(
	ctx context.Context, goal revision.Goal, revisions *revision.Revisions, r *Build,
	produce func(context.Context) build.Result,
) {
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.Spec, r.Began, r.done = goal.Digest, time.Now(), make(chan struct{})
	b.Running, b.resident = r, nil
	owners := ownershipCheck{CRDCheck: NewCRDCheck(b.Cluster, goal, revisions), claims: b.Claims, bundle: goal.Name}
	permissions, known := newRBACCheck(b.Cluster, goal, revisions), revisions.Secrets
	b.Tally.started.Add(1)
	go func() {
		defer func() {
			r.ended = time.Now()
			close(r.done)
			b.Wake(owners.bundle)
			b.Tally.ended.Add(1)
		}()
		defer fault.Recover(func(err error) { r.Fault = fault.From(err) })
		result := produce(ctx)
		r.Output.Release, r.Output.Plan, r.Faults = result.Release, result.Plan, result.Faults
		r.References, r.Secrets, r.NotGenerated = result.References, result.Secrets, result.NotGenerated
		if result.Plan != nil {
			owners.plan = result.Plan
			r.Faults = append(r.Faults, owners.run(ctx, &r.Output)...)
		}
		var denied []*fault.Fault
		r.Lacks, denied = permissions.run(ctx, owners, r)
		r.Faults = append(denied, r.Faults...)
		r.Fault, r.Rendered = fault.Join(r.Faults), newSecrets(result, known)
	}()
}

// newSecrets returns the secrets that a build has read and rendered, and that are not among known.
func newSecrets(result build.Result, known []string) []string {
	reads, looksUp := false, false
	for _, c := range result.Release.Components() {
		reads, looksUp = reads || c.ReadsSecrets, looksUp || len(c.LookedUp) > 0
	}
	if result.Plan == nil {
		// The secrets of a release are recorded with it, and what a lookup finds later has not gone into it. Only a
		// record that lacks them is filled.
		if !reads || len(known) > 0 {
			return nil
		}
		known = result.Release.SecretData()
	}
	// What a chart has only generated is known from its Secrets, unless it is short.
	isKnown := func(secret string) bool {
		return slices.Contains(known, secret) || !reads && !looksUp && !redact.Short(secret)
	}
	return result.Release.Holding(slices.DeleteFunc(slices.Clone(result.Secrets), isKnown))
}

// ownership returns what one build may know of who holds which object.
func (b *Builder) ownership(revisions *revision.Revisions) build.Ownership {
	bundle, inventory := revisions.Bundle, make(map[manifest.ID]store.Entry, len(revisions.Inventory))
	for id, entry := range revisions.Inventory {
		if entry.Held() {
			inventory[id] = *entry
		}
	}
	stateOf := oncePerBundle(b.StateOf)
	around := b.Cluster.Surroundings()
	handoversOf := oncePerBundle(func(ctx context.Context, other string) ([]store.Handover, error) {
		record, err := stateOf(ctx, other)
		if err != nil {
			return nil, err
		}
		return revision.HandoversOf(record, around), nil
	})
	return build.Ownership{
		Bundle: bundle, Inventory: inventory, StateOf: stateOf,
		Rival: func(id manifest.ID) string { return b.Claims.Rival(bundle, id) },
		Handovers: func(ctx context.Context, release string, ids iter.Seq[manifest.ID]) ([]store.Handover, error) {
			var all []store.Handover
			for giver := range b.Claims.Givers(bundle, ids) {
				theirs, err := handoversOf(ctx, giver)
				if err != nil {
					return nil, err
				}
				all = append(all, theirs...)
			}
			// These come last: a bundle that has handed over meanwhile has stored its own before.
			all = append(all, b.Claims.Handovers(release)...)
			return slices.DeleteFunc(all, func(h store.Handover) bool { return h.Release != release }), nil
		},
	}
}

// oncePerBundle remembers what read has found.
func oncePerBundle[T any](read func(context.Context, string) (T, error)) func(context.Context, string) (T, error) {
	var mu sync.Mutex
	known := map[string]T{}
	return func(ctx context.Context, bundle string) (T, error) {
		mu.Lock()
		defer mu.Unlock()
		if found, ok := known[bundle]; ok {
			return found, nil
		}
		found, err := read(ctx, bundle)
		if err == nil {
			known[bundle] = found
		}
		return found, err
	}
}
