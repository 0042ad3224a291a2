package operator

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// digestAnnotation identifies what was last applied to an object, so that a field that an Install drops is a change.
const digestAnnotation = "platformbundle.io/operator-digest"

// member is one cluster, as one fleet acts on it.
type member struct {
	client client.Client
	Options
}

// ref names an object. It is stored in the record.
type ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func refOf(fields manifest.Fields) ref {
	id := manifest.IDOf(fields)
	return ref{APIVersion: manifest.Text(fields, "apiVersion"), Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

func (r ref) blank() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetAPIVersion(r.APIVersion)
	u.SetKind(r.Kind)
	u.SetNamespace(r.Namespace)
	u.SetName(r.Name)
	return u
}

func (r ref) id() manifest.ID { return manifest.IDOf(r.blank().Object) }

// object is one object of an Install. live is nil while the member lacks it.
type object struct {
	ref
	desired, live manifest.Fields
}

// current reports whether an apply would change nothing. The stamps are among the fields that it compares.
func (o *object) current() bool {
	comparison := drift.Comparison{
		Manager: v1alpha1.FieldManager, Applied: true, Autoscaled: func() bool { return false },
	}
	return o.live != nil && len(comparison.Compare(runtime.DeepCopyJSON(o.desired), o.live)) == 0
}

// get returns nil for an object that is not there, as is one whose kind is not served.
func (m member) get(ctx context.Context, r ref) (manifest.Fields, error) {
	u := r.blank()
	err := m.client.Get(ctx, client.ObjectKeyFromObject(u), u)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	return u.Object, explain(r, err)
}

// converge applies an object unless it is current. It first takes the fields of an earlier installer, so that those
// that the Install lacks go.
func (m member) converge(ctx context.Context, o *object) (err error) {
	if o.current() {
		return nil
	}
	if o.live != nil && ownerOf(o.live) == "" {
		if patch := helmrelease.Inherit(o.live, o.desired); patch != nil {
			err := m.client.Patch(ctx, o.blank(), client.RawPatch(types.JSONPatchType, patch))
			if err != nil {
				return explain(o.ref, err)
			}
		}
	}
	o.live, err = m.apply(ctx, o.desired)
	return err
}

// apply also creates: unlike a POST, it can be allowed for one name.
func (m member) apply(ctx context.Context, desired manifest.Fields) (live manifest.Fields, err error) {
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(desired)}
	err = m.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u),
		client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership)
	return u.Object, explain(refOf(desired), err)
}

// remove deletes an object if it is still the fleet's.
func (m member) remove(ctx context.Context, r ref) error {
	live, err := m.get(ctx, r)
	if err != nil || live == nil || r.id().Is(manifest.CRD) || r.id().Is(manifest.Namespace) {
		return err
	}
	if owner := ownerOf(live); owner == "" || owner != m.Owner && !m.Adopt {
		return nil
	}
	u := &unstructured.Unstructured{Object: live}
	return explain(r, client.IgnoreNotFound(m.client.Delete(ctx, u, client.Preconditions{UID: new(u.GetUID())})))
}

// explain classifies the failure of a request about an object.
func explain(r ref, err error) error {
	switch {
	case err == nil:
		return nil
	case meta.IsNoMatchError(err):
		return fault.Blockedf(v1alpha1.ReasonObjectRejected, "the cluster does not serve the operator's %s of %s: "+
			"install that API, or turn the object off in spec.operator.values", r.Kind, r.APIVersion)
	case apierrors.IsForbidden(err) && lacksRight(err.Error()):
		return fault.Blockedf(v1alpha1.ReasonPermissionDenied, "the hub may not manage the operator's %s: "+
			"run kubectl bundle join for this cluster again, or grant the right", r.id())
	}
	refusal := apply.Classify(err)
	reason := v1alpha1.ReasonObjectRejected
	if refusal.Class == fault.Transient {
		reason = v1alpha1.ReasonClusterUnavailable
	}
	message := "the operator's " + r.id().String() + " " + refusal.Detail
	return &fault.Fault{Class: refusal.Class, Reason: reason, Message: message}
}

// lacksRight tells RBAC's refusals from those of admission.
func lacksRight(message string) bool {
	return strings.Contains(message, `" cannot `) || strings.Contains(message, "attempting to grant RBAC permissions")
}
