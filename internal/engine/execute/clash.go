package execute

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

// claim sends a patch from helmrelease.Claim, if there is one.
func (s sender) claim(ctx context.Context, w *write, patch []byte) error {
	if patch == nil {
		return nil
	}
	w.Pinned = true
	fields, err := s.Cluster.Patch(ctx, w.Ref, types.JSONPatchType, patch)
	if err == nil {
		w.Live = s.Cluster.Seen(w.Ref, fields)
	}
	return err
}

// mergeable is false where there is nothing to merge with, and for a CRD, of which others' parts have their own rules.
func (w *write) mergeable() bool {
	return w.Live != nil && !w.CreateOnly && !w.Live.Unappliable && !w.Step.ID.Is(manifest.CRD)
}

// merge returns what the write would make of a live object.
func (w *write) merge(actual manifest.Fields) (merge drift.Merge, err error) {
	if w.Form, err = w.Body(); err != nil {
		return merge, err
	}
	return w.comparison().Merge(w.Form, actual), nil
}

// omit leaves fields out of the write, which then no longer puts them back.
func (w *write) omit(parts []drift.Part) {
	w.Form = drift.Without(w.Form, parts)
	if w.Difference == nil {
		return
	}
	w.Difference.Changes = slices.DeleteFunc(w.Difference.Changes, func(change drift.Change) bool {
		return slices.ContainsFunc(parts, func(part drift.Part) bool { return change.Within(part.Change) })
	})
}

// sendPastClash answers a refusal. If others' fields are its cause, it sends the write again in their place.
func (s sender) sendPastClash(ctx context.Context, w *write, refusal error) (apply.Result, error) {
	if apply.DeniedByAdmission(refusal) && w.Recorded.Intact(w.Request) {
		// With no drift, that a policy dislikes another's field is no reason to remove it.
		return apply.Result{}, refusal
	}
	actual, err := s.Cluster.Get(ctx, w.Ref)
	if err != nil || actual == nil {
		return apply.Result{}, cmp.Or(err, refusal)
	}
	merge, err := w.merge(actual)
	if err != nil || !merge.HasAdditions() {
		return apply.Result{}, cmp.Or(err, refusal)
	}
	found, err := apply.ResolveClash(ctx, s.Cluster, w.Request, actual, merge)
	if err != nil || len(found.Remove)+len(found.Omit) == 0 {
		return apply.Result{}, cmp.Or(err, refusal)
	}
	w.omit(found.Omit)
	if err := s.claim(ctx, w, helmrelease.Claim(actual, w.Manager(), drift.Trails(found.Remove))); err != nil {
		return apply.Result{}, err
	}
	result, err := apply.Send(ctx, s.Cluster, w.Request)
	if err == nil && !w.Repairs() {
		for _, part := range found.Remove {
			w.corrections = append(w.corrections, fmt.Sprintf(
				"%s: %s, which %s had set, clashes with the bundle and is removed",
				w.Step.ID, part.Field, part.Manager))
		}
	}
	return result, err
}

// previewClash returns the live object, with all that the write is to remove of others' made ours. It also reports
// whether the server is known to accept the write.
func (s sender) previewClash(ctx context.Context, w *write) (_ manifest.Fields, accepted bool, _ error) {
	if !w.mergeable() {
		return w.actual, false, nil
	}
	claimed, err := helmrelease.Preview(w.adopted, w.claim)
	if err != nil {
		return nil, false, err
	}
	merge, err := w.merge(claimed)
	if err != nil {
		return nil, false, err
	}
	trails := drift.Replacements(w.Difference.Changes)
	var found drift.Resolution
	if merge.Doubtful || trails != nil {
		// Without dry runs the diff lacks a few lines.
		found, _ = apply.ResolveClash(ctx, s.Cluster, w.Request, w.adopted, merge)
		w.omit(found.Omit)
	}
	trails = append(trails, drift.Trails(found.Remove)...)
	if len(trails) == 0 {
		return w.actual, found.Accepted, nil
	}
	claimed, err = helmrelease.Preview(w.adopted, helmrelease.Claim(w.adopted, w.Manager(), trails))
	return claimed, found.Accepted, err
}
