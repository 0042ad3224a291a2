package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// claim sends a patch from takeover.Claim, if there is one. It runs beside others.
func (p *pass) claim(ctx context.Context, w *write, patch []byte) error {
	if patch == nil {
		return nil
	}
	w.Pinned = true
	fields, err := p.cluster.Patch(ctx, w.Ref, types.JSONPatchType, patch)
	if err == nil {
		w.Live = p.cluster.Seen(w.Ref, fields)
	}
	return err
}

// mergeable is false where there is nothing to merge with, and for a CRD, of which others' parts have their own rules.
func (w *write) mergeable() bool {
	return w.Live != nil && !w.CreateOnly && !w.Live.Unappliable && !w.step.ID.Is(manifest.CRD)
}

// merge returns what the write would make of a live object.
func (w *write) merge(actual manifest.Fields) (merge drift.Merge, err error) {
	if w.Form, err = w.Body(); err != nil {
		return merge, err
	}
	comparison := drift.Comparison{Manager: w.Manager(), Ignored: w.step.IgnoredPaths, Managers: w.step.IgnoredManagers}
	return comparison.Merge(w.Form, actual), nil
}

// omit leaves fields out of the write, which then no longer puts them back.
func (w *write) omit(parts []drift.Part) {
	w.Form = drift.Without(w.Form, parts)
	if w.found == nil {
		return
	}
	w.found.changes = slices.DeleteFunc(w.found.changes, func(change drift.Change) bool {
		return slices.ContainsFunc(parts, func(part drift.Part) bool { return change.Within(part.Change) })
	})
}

// sendPastClash answers a refusal. If others' fields are its cause, it sends the write again in their place. It runs
// beside others.
func (p *pass) sendPastClash(ctx context.Context, w *write, refusal error) (apply.Result, error) {
	if apply.DeniedByAdmission(refusal) && w.entry.Intact(w.Request) {
		// With no drift, that a policy dislikes another's field is no reason to remove it.
		return apply.Result{}, refusal
	}
	actual, err := p.cluster.Get(ctx, w.Ref)
	if err != nil || actual == nil {
		return apply.Result{}, cmp.Or(err, refusal)
	}
	merge, err := w.merge(actual)
	if err != nil || !merge.HasAdditions() {
		return apply.Result{}, cmp.Or(err, refusal)
	}
	found, err := apply.ResolveClash(ctx, p.cluster, w.Request, actual, merge)
	if err != nil || len(found.Remove)+len(found.Omit) == 0 {
		return apply.Result{}, cmp.Or(err, refusal)
	}
	w.omit(found.Omit)
	if err := p.claim(ctx, w, helmrelease.Claim(actual, w.Manager(), drift.Trails(found.Remove))); err != nil {
		return apply.Result{}, err
	}
	result, err := apply.Send(ctx, p.cluster, w.Request)
	if err == nil && !w.repairs() {
		p.judging.Lock()
		defer p.judging.Unlock()
		for _, part := range found.Remove {
			p.corrections = append(p.corrections, fmt.Sprintf(
				"%s: %s, which %s had set, clashes with the bundle and is removed", w.step.ID, part.Field, part.Manager))
		}
	}
	return result, err
}

// foreseeClash returns a live object in which all that the write will remove is ours, or nil if it removes nothing of
// another's. It also reports whether the server is known to accept the write.
func (s *seer) foreseeClash(ctx context.Context, w *write, actual manifest.Fields) (manifest.Fields, bool, error) {
	if !w.mergeable() {
		return nil, false, nil
	}
	if w.inherited != nil {
		actual = w.inherited
	}
	trails := drift.Replacements(w.changes)
	claimed, err := helmrelease.Preview(actual, helmrelease.Claim(actual, w.Manager(), trails))
	if err != nil {
		return nil, false, err
	}
	merge, err := w.merge(claimed)
	if err != nil {
		return nil, false, err
	}
	var found drift.Resolution
	if merge.Doubtful || trails != nil {
		// Where dry runs are denied, the diff only lacks the fields that would go.
		found, _ = apply.ResolveClash(ctx, s.cluster, w.Request, actual, merge)
		w.omit(found.Omit)
	}
	if trails = append(trails, drift.Trails(found.Remove)...); len(trails) == 0 {
		return nil, found.Accepted, nil
	}
	claimed, err = helmrelease.Preview(actual, helmrelease.Claim(actual, w.Manager(), trails))
	return claimed, found.Accepted, err
}
