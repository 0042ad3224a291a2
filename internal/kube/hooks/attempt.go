package hooks

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// The pauses after a wait that no watch ends, and after a refusal.
const (
	shortPause = 500 * time.Millisecond
	longPause  = 30 * time.Second
)

// WentUnseen is said of a Job that expires and has gone without our finalizer. It may well have done its work.
const WentUnseen = "went before its result was seen: check what it did, and request a reconcile to run it again"

// attempt is one look at one hook.
type attempt struct {
	Runner
	run  *Run
	hook release.Hook
}

// Runs reports whether a hook is waited for. Any other has succeeded once it exists.
func Runs(id manifest.ID) bool { return id.Is(manifest.Job) || id.Is(manifest.BarePod) }

func (a attempt) mark() string { return a.run.mark() + a.owner() }

func (a attempt) owner() string { return "/" + a.Bundle + "/" + a.Component }

// advance returns nil when the hook has ended, having set run.Failure if it failed.
func (a attempt) advance(ctx context.Context) (*Hold, error) {
	ref, served := a.ref()
	if !served {
		return a.pause(shortPause, "waits for its kind to be served"), nil
	}
	if namespace := a.Cluster.Watches.Namespace(ref.Namespace); ref.Namespace != "" && !namespace.Ready() {
		if a.run.Event == Delete {
			return nil, nil // Nothing can be created there again, and the uninstall must not hang on that.
		}
		return a.pause(shortPause, "waits for Namespace "+ref.Namespace), nil
	}
	var refusal error
	if a.likelyAbsent(ref) {
		if err := a.saveFirst(ctx); err != nil {
			return nil, err
		}
		result, err := a.send(ctx, ref, nil)
		if err == nil && !result.Found {
			return a.judge(result.Live), nil
		}
		refusal = err
	}
	object, err := a.find(ctx, ref)
	switch {
	case err != nil:
		return a.refused(err), nil
	case object == nil && refusal != nil:
		return a.refused(refusal), nil
	case object != nil && object.HookRun == a.mark():
		return a.judge(object), nil
	case a.run.Started != "":
		if last := a.Cluster.Watches.LastSeen(ref.Target(), a.run.Started); last != nil {
			return a.judge(last), nil
		} else if a.hook.Expires {
			a.run.Failure = a.hold(WentUnseen).Detail
			return nil, nil
		}
	}
	hold, err := a.makeWay(ctx, ref, &object)
	if hold != nil || err != nil {
		return hold, err
	}
	if err := a.saveFirst(ctx); err != nil {
		return nil, err
	}
	return a.create(ctx, ref, object), nil
}

// likelyAbsent reports whether a hook is worth creating with no look beforehand: one that succeeded has been deleted.
// The API server then refuses to touch an object that is there, which an aggregated API might not.
func (a attempt) likelyAbsent(ref kube.Ref) bool {
	watched, _ := a.Cluster.Watches.Get(ref.Target(), ref.Key())
	return a.run.Started == "" && watched == nil && a.Holder(a.hook.ID) == "" && manifest.BuiltIn(a.hook.ID.Group) &&
		slices.Contains(a.hook.Policies, "hook-succeeded")
}

// saveFirst comes before a hook is created. After a crash, a run that was never stored might start again under another
// ID, and not know its first hook.
func (a attempt) saveFirst(ctx context.Context) error {
	if a.run.Next > 0 {
		return nil
	}
	return a.Save(ctx)
}

func (a attempt) ref() (kube.Ref, bool) {
	kind := a.Cluster.Kind(a.hook.ID.GroupKind())
	if !kind.Serves(a.hook.Version) {
		return kube.Ref{}, false
	}
	return kind.Ref(a.hook.Version, a.hook.ID), true
}

func (a attempt) find(ctx context.Context, ref kube.Ref) (*live.Object, error) {
	if object, _ := a.Cluster.Watches.Get(ref.Target(), ref.Key()); object != nil && object.UID == a.run.Started {
		return object, nil
	}
	return a.Cluster.Read(ctx, ref)
}

func (a attempt) judge(object *live.Object) *Hold {
	switch {
	case a.hook.Definition != nil && !object.Ready():
		return a.pause(shortPause, object.Health.Detail)
	case !Runs(a.hook.ID), object.Ended == health.JobComplete:
		return nil
	case object.Ended == health.JobFailed:
		detail := "has failed (" + object.EndCause + "): fix the cause, and request a reconcile to run it again"
		a.run.Failure = a.hold(detail).Detail
		return nil
	}
	started := object.UID
	if object.Deleting && a.hook.Expires {
		started = "" // It is cut short, and is created again once it has gone.
	}
	a.run.Started = started
	return a.hold("has not completed")
}

// makeWay deletes what an earlier run has left, and sets *object to nil once that is gone.
func (a attempt) makeWay(ctx context.Context, ref kube.Ref, object **live.Object) (*Hold, error) {
	old := *object
	switch holder := a.Holder(a.hook.ID); {
	case holder != "" && holder != a.Bundle:
		return a.stall(v1alpha1.ReasonOwnershipConflict,
			"belongs to PlatformBundle "+holder+": remove it from one of the two"), nil
	case old == nil:
		return nil, nil
	case old.Deleting:
		return a.pause(shortPause, "waits for its earlier run, which "+old.Health.Detail), nil
	case Runs(a.hook.ID) && old.Ended == "" && old.HookRun != "" && !strings.HasSuffix(old.HookRun, a.owner()):
		return a.pause(2*time.Second, "waits for another component's hook of the same name to end"), nil
	case !old.Ours() && !old.Hook && !a.hook.ID.Is(manifest.Namespace):
		return a.stall(v1alpha1.ReasonOwnershipConflict,
			"already exists, is no hook and belongs to "+old.Installer+": delete it"), nil
	case a.spared(old), !Runs(a.hook.ID) && !slices.Contains(a.hook.Policies, "before-hook-creation"):
		return nil, nil
	}
	lingering, err := a.delete(ctx, ref, old)
	if lingering || apierrors.IsConflict(err) {
		return a.pause(shortPause, "waits for its earlier run to be deleted"), nil
	}
	*object = nil
	return nil, err
}

// spared: a hook that may hold data, or that is also one of the bundle's objects, is never deleted.
func (a attempt) spared(object *live.Object) bool {
	return order.Protected(a.hook.ID) || object.Keep && !Runs(a.hook.ID) || a.Holder(a.hook.ID) != ""
}

func (a attempt) send(ctx context.Context, ref kube.Ref, existing *live.Object) (apply.Result, error) {
	fields := a.hook.Fields()
	manifest.Map(fields, "metadata", "annotations")[v1alpha1.HookRunAnnotation] = a.mark() // A hook has annotations.
	object, err := manifest.NewObject(a.hook.Origin, fields)
	if err != nil {
		return apply.Result{}, err
	}
	guest := existing != nil && a.hook.ID.Is(manifest.Namespace) && existing.Bundle != a.Bundle
	return apply.Send(ctx, a.Cluster, apply.Request{
		Bundle: a.Bundle, Object: object, Ref: ref, Live: existing, CreateOnly: existing == nil, Guest: guest,
	})
}

func (a attempt) create(ctx context.Context, ref kube.Ref, existing *live.Object) *Hold {
	result, err := a.send(ctx, ref, existing)
	switch {
	case err != nil:
		return a.refused(err)
	case result.Found:
		return a.pause(shortPause, "has appeared meanwhile, and is looked at again")
	}
	return a.judge(result.Live)
}

// discardFailed deletes a failed hook whose policy asks for that. Its reason is in the run.
func (a attempt) discardFailed(ctx context.Context) error {
	if a.run.Started == "" && !Runs(a.hook.ID) || !slices.Contains(a.hook.Policies, "hook-failed") {
		return nil
	}
	return a.discard(ctx)
}

// discard deletes the hook, if this run created it.
func (a attempt) discard(ctx context.Context) error {
	ref, served := a.ref()
	if !served {
		return nil
	}
	// The watch's word will do, as the delete is refused if the object has changed since.
	if watched, _ := a.Cluster.Watches.Get(ref.Target(), ref.Key()); a.mayDiscard(watched) {
		if _, err := a.delete(ctx, ref, watched); !apierrors.IsConflict(err) {
			return err
		}
	}
	object, err := a.Cluster.Read(ctx, ref)
	if !a.mayDiscard(object) {
		return err
	}
	_, err = a.delete(ctx, ref, object)
	return err
}

func (a attempt) mayDiscard(object *live.Object) bool {
	return object != nil && !object.Deleting && !a.spared(object) && strings.HasPrefix(object.HookRun, a.run.ID)
}

// delete saves first: the object may be the only proof that a hook has run.
func (a attempt) delete(ctx context.Context, ref kube.Ref, object *live.Object) (lingering bool, err error) {
	if err := a.Save(ctx); err != nil {
		return false, err
	}
	fields, err := a.Cluster.Delete(ctx, ref, object.UID, object.ResourceVersion)
	return fields != nil, err
}

func (a attempt) refused(err error) *Hold {
	refusal := apply.Classify(err)
	if refusal.Class == fault.Transient {
		return a.pause(shortPause, refusal.Detail)
	}
	return a.stall(v1alpha1.ReasonHookFailed, refusal.Detail)
}

func (a attempt) pause(d time.Duration, detail string) *Hold {
	hold := a.hold(detail)
	hold.Pause = d
	return hold
}

func (a attempt) stall(reason v1alpha1.Reason, detail string) *Hold {
	hold := a.pause(longPause, detail)
	hold.Reason = reason
	return hold
}
