package execute

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// maxAttempts bounds the writes of one object in a pass, each from a fresh read.
const maxAttempts = 4

// sender makes the requests for one object, and leaves what came of them in its write.
type sender struct {
	*Scope
	// decide sets a write's action again.
	decide func(*write)
}

// send carries out a write's action. It is safe for concurrent use.
func (s sender) send(ctx context.Context, w *write) (err error) {
	for range maxAttempts {
		err = s.attempt(ctx, w)
		switch {
		case w.result.Found: // The watch may not have shown ours yet, and never shows what is to be adopted.
			w.Live, w.Read, w.Difference, w.result = w.result.Live, true, nil, apply.Result{}
			s.decide(w)
			if !w.action.Writes() {
				return nil
			}
			w.CreateOnly = false
		case w.Pinned && apierrors.IsConflict(err):
			w.Form, w.Pinned = nil, false
		default:
			return err
		}
		w.action, w.Immutable = decide.Action{Verb: decide.NeedLive}, nil
	}
	return err
}

func (s sender) attempt(ctx context.Context, w *write) error {
	if err := s.resolve(ctx, w); err != nil || !w.action.Writes() {
		return err
	}
	if w.Rescoped { // It is created again once it has gone.
		fields, err := s.Cluster.Delete(ctx, w.Ref, w.Live.UID, w.Live.ResourceVersion)
		s.Cluster.Seen(w.Ref, fields)
		return err
	}
	if err := s.takeFields(ctx, w); err != nil {
		return err
	}
	err := s.apply(ctx, w)
	fields := apply.Immutable(err)
	if fields == nil || w.Live == nil {
		return err
	}
	w.Immutable = w.pinpoint(fields)
	s.decide(w)
	if w.action.Verb != decide.Recreate {
		return nil
	}
	w.keepReplicas()
	w.result, err = apply.Recreate(ctx, s.Cluster, w.Request)
	return err
}

// resolve makes the reads that a decision takes. A CRD is checked against its objects just before it is written: those
// may have changed since the preflight, and putting back one that someone has upgraded by hand is a downgrade too.
func (s sender) resolve(ctx context.Context, w *write) error {
	if w.action.Verb == decide.NeedLive {
		if err := s.inspect(ctx, w); err != nil {
			return err
		}
	}
	asApplied := w.Recorded.Hash == w.Request.Object.Hash && w.Intact()
	if !w.action.Writes() || !w.Step.ID.Is(manifest.CRD) || w.CreateOnly || asApplied {
		return nil
	}
	found, err := prepare.NewCRDCheck(s.Cluster, s.Goal, s.Revisions).Assess(ctx, w.Request.Object)
	w.losesData = w.losesData || err == nil && len(found.Losses) > 0
	if err == nil && found.Rescoped {
		w.Rescoped = true
		s.decide(w)
	}
	return err
}

// takeFields makes ours the fields of others that the write is to remove.
func (s sender) takeFields(ctx context.Context, w *write) error {
	if w.inheritance != nil {
		inherited, err := s.Cluster.Patch(ctx, w.Ref, types.JSONPatchType, w.inheritance)
		if err != nil {
			return err
		}
		w.Live, w.Form = s.Cluster.Seen(w.Ref, inherited), nil
		if err := s.compare(ctx, w, inherited); err != nil {
			return err
		}
	}
	return s.claim(ctx, w, w.claim)
}

func (s sender) apply(ctx context.Context, w *write) (err error) {
	w.result, err = apply.Send(ctx, s.Cluster, w.Request)
	if apply.MayClash(err) && w.mergeable() {
		w.result, err = s.sendPastClash(ctx, w, err)
	}
	if !crdmigrate.StaleManagedFields(err) || w.kind.CRD == nil {
		return err
	}
	if err := crdmigrate.RepairManagedFields(ctx, s.Cluster, w.Ref, w.kind.Versions); err != nil {
		return err
	}
	w.result, err = apply.Send(ctx, s.Cluster, w.Request)
	return err
}

// keepReplicas gives an object that is recreated the replicas that are another's, or its surviving pods would be
// scaled away.
func (w *write) keepReplicas() {
	w.memo.replicas = w.Live.Replicas
	if declared, ours := manifest.Map(w.Form, "spec")["replicas"].(int64); ours {
		w.memo.replicas = &declared
	}
	w.Form = withReplicas(w.Request.Object, w.memo.replicas)
}

func withReplicas(object *manifest.Object, replicas *int64) manifest.Fields {
	fields := object.Fields()
	if spec := manifest.Map(fields, "spec"); spec != nil && replicas != nil {
		spec["replicas"] = *replicas
	}
	return fields
}

// changeableInStatefulSet lists what the server lets change. It refuses any other change with the field "spec".
var changeableInStatefulSet = []string{
	"minReadySeconds", "ordinals", "persistentVolumeClaimRetentionPolicy", "replicas", "revisionHistoryLimit",
	"template", "updateStrategy",
}

// pinpoint names the fields behind a refusal of the whole spec, where it can.
func (w *write) pinpoint(fields []string) []string {
	var exact []string
	for _, key := range w.differing {
		if w.Step.ID.Kind != "StatefulSet" || !slices.Contains(changeableInStatefulSet, key) {
			exact = append(exact, "spec."+key)
		}
	}
	if exact == nil || !slices.Equal(fields, []string{"spec"}) {
		return fields
	}
	return exact
}
