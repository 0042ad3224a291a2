package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// needsInspection reports whether a write must be preceded by a look at the whole live object. The watch can tell that
// our fields have changed, but not which, nor whether that is for another to do.
func (w *write) needsInspection() bool {
	if w.Live == nil {
		return w.entry.UID != "" || w.entry.Existed // It may only lack our label, and with it a place in the watch.
	}
	pureDrift := w.repairs() && w.entry.Overlay == w.Overlay.Digest() && w.entry.Interim == w.Interim
	return pureDrift || !w.entry.Intact(w.Request) || w.Object.Pod != nil || w.step.Autoscaled || w.Live.Replicas != nil ||
		len(w.step.IgnoredPaths)+len(w.step.IgnoredManagers) > 0 || manifest.HasPlaceholder(w.Object.Fields())
}

// inspect finds what others have changed, and takes out of the write what is rightly theirs. It runs beside others.
func (p *pass) inspect(ctx context.Context, w *write) error {
	actual, err := p.cluster.Get(ctx, w.Ref)
	if w.Live = p.cluster.Seen(w.Ref, actual); err != nil || w.Live == nil {
		w.CreateOnly = true
		return err
	}
	namespace := w.step.ID.Is(manifest.Namespace)
	if w.CreateOnly = w.Live.Deleting || namespace && w.CreateOnly || !w.Guest && !p.mine(w, w.Live); w.CreateOnly {
		w.result.Live, w.result.Found = w.Live, true
		return nil
	}
	if w.step.Policy.Adopt && !namespace && !w.Live.Ours() && w.Live.UID != w.entry.UID {
		if actual, err = p.inherit(ctx, w, actual); err != nil {
			return err
		}
	}
	if w.Form, err = w.Body(); err != nil {
		return err
	}
	comparison := drift.Comparison{
		Manager: w.Manager(), Applied: w.repairs() && w.entry.Overlay == w.Overlay.Digest(),
		Ignored: w.step.IgnoredPaths, Managers: w.step.IgnoredManagers,
		Autoscaled: func() bool {
			var autoscaled bool
			autoscaled, err = p.autoscaled(ctx, w, actual)
			return autoscaled
		},
	}
	if last := p.lastApplied(w); last != nil {
		comparison.Last = last.Fields()
	}
	w.changes = comparison.Compare(w.Form, actual)
	w.claim = helmrelease.Claim(actual, w.Manager(), drift.Replacements(w.changes))
	w.Pinned = manifest.HasPlaceholder(w.Form) // It may be filled at any moment.
	w.differing = drift.Differing(manifest.Map(w.Form, "spec"), manifest.Map(actual, "spec"))
	return err
}

// lastApplied returns the form in which the bundle last applied the live object, or nil if that is not in store.
func (p *pass) lastApplied(w *write) *manifest.Object {
	for _, form := range []*manifest.Object{w.Object, p.previous[w.step.ID]} {
		if form != nil && form.Hash == w.entry.Hash && !w.step.ID.Is(manifest.CRD) {
			return form
		}
	}
	return nil
}

// inherit makes the old installer's fields ours, so that those which the bundle does not declare are removed.
func (p *pass) inherit(ctx context.Context, w *write, actual manifest.Fields) (manifest.Fields, error) {
	patch := helmrelease.Inherit(actual, w.Object.Fields())
	if patch == nil {
		return actual, nil
	}
	inherited, err := p.cluster.Patch(ctx, w.Ref, types.JSONPatchType, patch)
	if errors.Is(err, readonly.ErrWrite) { // A plan goes on as if it had been sent.
		w.inherited, err = helmrelease.Preview(actual, patch)
		return w.inherited, err
	} else if err == nil {
		w.Live = p.cluster.Seen(w.Ref, inherited)
	}
	return inherited, err
}

var autoscalerKind = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

// autoscaled reports whether an autoscaler, the bundle's or another's, targets the object.
func (p *pass) autoscaled(ctx context.Context, w *write, actual manifest.Fields) (bool, error) {
	kind := p.cluster.Kind(autoscalerKind)
	if w.step.Autoscaled || kind == nil || w.Ref.Namespace == "" {
		return w.step.Autoscaled, nil
	}
	autoscalers, err := p.cluster.List(ctx, kind.Ref(kind.Served[0], manifest.ID{Namespace: w.Ref.Namespace}))
	if apierrors.IsForbidden(err) { // An account that may not see autoscalers can still see their controller's trace.
		return slices.ContainsFunc(manifest.Maps(actual, "metadata", "managedFields"), func(entry manifest.Fields) bool {
			return manifest.Text(entry, "manager") == "kube-controller-manager" && manifest.Text(entry, "subresource") == "scale"
		}), nil
	} else if err != nil {
		return false, fmt.Errorf("looking for its autoscaler: %w", err)
	}
	return slices.ContainsFunc(autoscalers, func(a manifest.Fields) bool { return manifest.ScaleTarget(a) == w.step.ID }), nil
}
