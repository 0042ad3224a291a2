package execute

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// inspect answers NeedLive: it reads the whole object, and decides again. It is safe for concurrent use.
func (s sender) inspect(ctx context.Context, w *write) (err error) {
	if w.watched == "" {
		w.watched = w.watchedState()
	}
	w.actual, err = s.Cluster.Get(ctx, w.Ref)
	if err != nil {
		return err
	}
	w.Live, w.Read, w.Difference, w.inheritance, w.claim = s.Cluster.Seen(w.Ref, w.actual), true, nil, nil, nil
	if w.Live == nil {
		w.CreateOnly, w.Difference = true, &decide.Difference{Missing: true}
	} else {
		s.decide(w)
		if !w.action.Writes() {
			return nil
		}
		w.CreateOnly = false
		if err := s.compareAsAdopted(ctx, w); err != nil {
			return err
		}
	}
	if w.Repairs() {
		w.memo.difference, w.memo.watched = w.Difference, w.watched
	}
	s.decide(w)
	return nil
}

// compareAsAdopted takes the old installer's fields for ours, as they will be, so that those which the bundle does not
// declare are removed.
func (s sender) compareAsAdopted(ctx context.Context, w *write) (err error) {
	if w.Step.Policy.Adopt && !w.Step.ID.Is(manifest.Namespace) && !w.Live.Ours() && w.Live.UID != w.Recorded.UID {
		w.inheritance = helmrelease.Inherit(w.actual, w.Request.Object.Fields())
	}
	w.adopted, err = helmrelease.Preview(w.actual, w.inheritance)
	if err != nil {
		return err
	}
	return s.compare(ctx, w, w.adopted)
}

// compare finds what others have changed, and takes out of the write what is rightly theirs.
func (s sender) compare(ctx context.Context, w *write, actual manifest.Fields) (err error) {
	w.Form, err = w.Body()
	if err != nil {
		return err
	}
	comparison := w.comparison()
	comparison.Applied = w.Repairs() && w.SameOverlay()
	comparison.Autoscaled = func() (autoscaled bool) {
		autoscaled, err = s.autoscaled(ctx, w, actual)
		return autoscaled
	}
	if last := s.lastApplied(w); last != nil {
		comparison.Last = last.Fields()
	}
	w.Difference = &decide.Difference{Changes: comparison.Compare(w.Form, actual)}
	w.claim = helmrelease.Claim(actual, w.Manager(), drift.Replacements(w.Difference.Changes))
	w.Pinned = manifest.HasPlaceholder(w.Form) // It may be filled at any moment.
	w.differing = drift.Differing(manifest.Map(w.Form, "spec"), manifest.Map(actual, "spec"))
	return err
}

func (w *write) comparison() drift.Comparison {
	return drift.Comparison{Manager: w.Manager(), Ignored: w.Step.IgnoredPaths, Managers: w.Step.IgnoredManagers}
}

// lastApplied returns the form in which the bundle last applied the live object, or nil if that is not in store.
func (s sender) lastApplied(w *write) *manifest.Object {
	for _, form := range []*manifest.Object{w.Request.Object, s.Revisions.PreviousObjects[w.Step.ID]} {
		if form != nil && form.Hash == w.Recorded.Hash && !w.Step.ID.Is(manifest.CRD) {
			return form
		}
	}
	return nil
}

var autoscalerKind = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

// autoscaled reports whether an autoscaler, the bundle's or another's, targets the object.
func (s sender) autoscaled(ctx context.Context, w *write, actual manifest.Fields) (bool, error) {
	kind := s.Cluster.Kind(autoscalerKind)
	if w.Step.Autoscaled || kind == nil || w.Ref.Namespace == "" {
		return w.Step.Autoscaled, nil
	}
	autoscalers, err := s.Cluster.List(ctx, kind.Ref(kind.Served[0], manifest.ID{Namespace: w.Ref.Namespace}))
	if apierrors.IsForbidden(err) {
		// A ServiceAccount that may not see autoscalers can still see their controller's trace.
		return slices.ContainsFunc(manifest.Maps(actual, "metadata", "managedFields"), isScaling), nil
	} else if err != nil {
		return false, fmt.Errorf("looking for its autoscaler: %w", err)
	}
	targetsIt := func(autoscaler manifest.Fields) bool { return manifest.ScaleTarget(autoscaler) == w.Step.ID }
	return slices.ContainsFunc(autoscalers, targetsIt), nil
}

func isScaling(entry manifest.Fields) bool {
	return manifest.Text(entry, "manager") == "kube-controller-manager" &&
		manifest.Text(entry, "subresource") == "scale"
}
