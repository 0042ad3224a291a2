package simulation

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

const user = "user"

func (s submit) take(r *run) error {
	e := r.edition(s.edition)
	b, err := r.bundle(e, r.charts.URL)
	if err != nil {
		return err
	}
	body, err := json.Marshal(b)
	if err != nil {
		return err
	}
	if r.submitted = s.edition; r.forgetful {
		r.excuse(e.objects(), true)
	}
	if err := r.patchBundle(types.ApplyPatchType, string(body)); err != nil {
		return err
	}
	return r.awaitBundle("the record to show it", func(b *v1alpha1.PlatformBundle) bool {
		return b.Annotations[stampAnnotation] == fmt.Sprint(s.edition)
	})
}

func (s settle) take(r *run) error {
	r.goal = s.goal
	if err := r.await(s.goal); err != nil {
		return err
	}
	if s.runs > r.forgotAt {
		objects := r.edition(s.runs).objects()
		r.forgetful, r.takenBack = false, slices.DeleteFunc(slices.Clone(objects), func(object id) bool { return !r.excused[object] })
		r.excuse(objects, false)
	}
	return nil
}

func (awaitFailure) take(r *run) error {
	return r.awaitBundle("the bundle to stall", func(b *v1alpha1.PlatformBundle) bool {
		ready := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.ObservedGeneration == b.Generation && ready.Reason == string(v1alpha1.ReasonObjectRejected)
	})
}

func (s uninstall) take(r *run) error {
	if s.policy == v1alpha1.DeletionPolicyOrphan {
		r.mayForget()
	}
	if err := r.patchBundle(types.MergePatchType, fmt.Sprintf(`{"spec":{"deletionPolicy":%q}}`, s.policy)); err != nil {
		return err
	}
	return r.remove(id{bundleKind, r.name})
}

// The next change waits for the request to be served, or it would be unclear which revision is meant.
func (rollBack) take(r *run) error {
	r.excuse(r.takenBack, true)
	token, err := r.request(v1alpha1.RollbackAnnotation)
	if err != nil {
		return err
	}
	return r.awaitBundle("the request to be served", func(b *v1alpha1.PlatformBundle) bool { return b.Status.LastHandledRollback == token })
}

func (rotate) take(r *run) error {
	_, err := r.request(v1alpha1.RotateCAAnnotation)
	return err
}

func (reconcile) take(r *run) error { return r.reconcile() }

func (useData) take(r *run) error {
	objects := []id{userClaim}
	if r.edition(r.submitted).owner(firstWidget) != nil {
		objects = append(objects, userWidget)
	}
	for _, object := range objects {
		u := r.manifest(object, 0)
		u.SetAPIVersion(r.manifest(object, r.submitted).GetAPIVersion())
		if err := r.eventually(func() error {
			_, err := r.resource(u).Apply(r.ctx, u.GetName(), u, metav1.ApplyOptions{FieldManager: user})
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (s pause) take(r *run) error { return r.sleep(s.length) }

func (s hold) take(r *run) error {
	simulator := r.simulator.Load()
	simulator.Hold(r.name, s.object.name)
	time.AfterFunc(s.length, func() { simulator.Release(r.name, s.object.name) })
	return nil
}

// An edit that is refused, as while the webhook's Service is missing, is no drift.
func (s drift) take(r *run) error {
	if s.remove {
		return r.remove(s.object)
	}
	u := r.manifest(s.object, r.submitted)
	_, err := r.resource(u).Patch(r.ctx, u.GetName(), types.MergePatchType, []byte(forms[s.object.kind].drift), metav1.PatchOptions{FieldManager: user})
	if err != nil {
		r.diary = append(r.diary, "              refused: "+err.Error())
	}
	return nil
}

func (s loseState) take(r *run) error {
	r.mayForget()
	lose := func() (err error) {
		for object, u := range r.record.now() {
			if slices.Contains(s.contents, stateContent(u)) {
				err = errors.Join(err, r.remove(object))
			}
		}
		return err
	}
	if s.whileDown {
		return r.crash(0, lose)
	}
	return lose()
}

func (s inject) take(r *run) error {
	r.proxy.Inject(s.faults...)
	return nil
}

func (s dropWatches) take(r *run) error {
	if s.expire {
		r.proxy.Inject(slices.Repeat([]apiproxy.Fault{apiproxy.Expired}, 8)...)
	}
	r.proxy.DropWatches()
	return nil
}

func (s stallWatches) take(r *run) error {
	r.proxy.StallWatches(s.length)
	return nil
}

func (s kill) take(r *run) error        { return r.crash(s.afterWrites, nothing) }
func (restartServer) take(r *run) error { return r.restartServer() }

func (r *run) resource(u *unstructured.Unstructured) dynamic.ResourceInterface {
	return r.client.Resource(u.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(u.GetKind()) + "s")).Namespace(u.GetNamespace())
}

// remove deletes the object that the record shows, if any.
func (r *run) remove(object id) error {
	u := r.record.now()[object]
	if u == nil {
		return nil
	}
	r.record.doom(u.GetUID())
	return r.eventually(func() error {
		err := r.resource(u).Delete(r.ctx, u.GetName(), *metav1.NewPreconditionDeleteOptions(string(u.GetUID())))
		if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
			return nil
		}
		return err
	})
}

// request sets an annotation of the bundle to a new token.
func (r *run) request(annotation string) (token string, err error) {
	r.tokens++
	token = fmt.Sprint("token-", r.tokens)
	return token, r.patchBundle(types.MergePatchType, fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, annotation, token))
}

func (r *run) patchBundle(kind types.PatchType, patch string) error {
	return r.eventually(func() error {
		_, err := r.client.Resource(v1alpha1.GroupVersion.WithResource("platformbundles")).
			Patch(r.ctx, r.name, kind, []byte(patch), metav1.PatchOptions{FieldManager: user})
		return err
	})
}

func (r *run) awaitBundle(what string, done func(*v1alpha1.PlatformBundle) bool) error {
	return r.eventually(func() error {
		if b := r.record.now().bundle(r.name); b == nil || !done(b) {
			return errors.New("waited in vain for " + what)
		}
		return nil
	})
}
