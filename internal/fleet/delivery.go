package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/fleet/rollout"
	"github.com/platformbundle/operator/internal/kube"
)

// delivery is one action in one member. While it runs, it touches neither Action.Member nor cluster.
type delivery struct {
	rollout.Action
	cluster *cluster
	began   time.Time
	want    rollout.Want
	content *content.Content
	issuer  *authority.Issuer

	client      client.Client
	clusterName string
	clusterID   types.UID
	claim
	// gated means that the member's stage waits for another, or for approval.
	isHub, gated bool
	// home is the hub's namespace that holds the originals of the copies.
	home string
	// seen is the bundle that the decision was made on, or nil. Every write is on condition that it is still that.
	seen    *member.Bundle
	applied v1alpha1.MemberApplied

	answer *answer
	// lateLease is the cluster's, and is handed back.
	lateLease time.Time
	// asked means that it has written what the member's operator must answer.
	asked bool
	// overtaken means that the bundle was not as seen, so that the decision must be made again.
	overtaken bool
	waiting   string
	err       error
}

func (d *delivery) end(err error) { d.err = err }

func (d *delivery) run(ctx context.Context) error {
	switch d.Verb {
	case rollout.DeleteCopies:
		return deleteCopies(ctx, d.client, d.Copies, d.owner)
	case rollout.DeleteBundle:
		err := d.client.Delete(ctx, d.blank(),
			client.Preconditions{UID: &d.seen.UID, ResourceVersion: &d.seen.ResourceVersion})
		return d.explain(err)
	}
	err := d.deliver(ctx)
	if err != nil || d.overtaken || d.waiting != "" {
		return err
	}
	due := d.Probe
	if !due && !d.asked {
		due = d.leaseRanOut(ctx)
	}
	if due {
		return d.probe(ctx)
	}
	return nil
}

// probe asks the member's operator for a fresh status of the bundle that was just delivered.
func (d *delivery) probe(ctx context.Context) error {
	asked := d.blank()
	asked.ResourceVersion = d.answer.bundle.ResourceVersion
	patch := client.MergeFromWithOptions(asked.DeepCopy(), client.MergeFromWithOptimisticLock{})
	asked.Annotations = map[string]string{v1alpha1.FleetProbeAnnotation: time.Now().UTC().Format(time.RFC3339Nano)}
	err := d.client.Patch(ctx, asked, patch)
	switch {
	case err == nil:
		d.answer, d.asked = &answer{bundle: member.Summarize(asked)}, true
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		// A change freeze, say, is no fault of the revision's.
		d.waiting = fmt.Sprintf("the cluster refuses the annotation %s (%v): allow it, as the next stage waits for it",
			v1alpha1.FleetProbeAnnotation, err)
		return nil
	}
	return d.explain(err)
}

// deliver writes the copies, then the operator, and the bundle last, so that its stamp vouches for all three.
func (d *delivery) deliver(ctx context.Context) error {
	if d.want.Fault != nil {
		return d.want.Fault
	}
	var live *v1alpha1.PlatformBundle
	ours := d.seen != nil && stampOf(d.seen.Annotations).Owner == d.owner
	hasExtras := len(d.content.Copies) > 0 || d.content.Operator != nil
	if d.seen != nil && (!ours || d.hasBundle() || hasExtras) {
		var err error
		live, err = d.read(ctx)
		if err != nil || d.overtaken || d.seen.Suspended {
			return err
		}
	}
	err := d.prepare(ctx)
	if err != nil || d.waiting != "" || ours && d.hasBundle() {
		return err
	}
	spec, err := d.content.For(d.clusterName, d.Labels)
	if err != nil {
		return err
	}
	stamp := annotationsOf(rollout.Stamp{Owner: d.owner, Revision: d.Revision, Content: d.want.Content})
	written := d.blank()
	switch {
	case d.seen == nil:
		err = d.client.Create(ctx, d.stamped(written, spec, stamp))
	case ours:
		err = d.client.Patch(ctx, written, replacement(d.seen.ResourceVersion, spec, stamp))
	default:
		written = d.stamped(live, spec, stamp)
		err = d.client.Update(ctx, written)
	}
	if err == nil {
		d.answer = &answer{bundle: member.Summarize(written)}
		d.asked = d.seen == nil || written.Generation != d.seen.Generation
	}
	return d.explain(err)
}

// hasBundle reports whether the bundle is what the revision gives, or what the member's admission made of that.
func (d *delivery) hasBundle() bool {
	admitted := d.applied.Content == d.want.Content && d.seen.SpecDigest == d.applied.SpecDigest
	return stampOf(d.seen.Annotations).Content == d.want.Content && (admitted || d.seen.SpecDigest == d.want.Spec)
}

// read asks the member itself for its bundle.
func (d *delivery) read(ctx context.Context) (*v1alpha1.PlatformBundle, error) {
	live := d.blank()
	err := d.client.Get(ctx, client.ObjectKeyFromObject(live), live)
	if apierrors.IsNotFound(err) {
		d.answer, d.overtaken = &answer{gone: d.seen.UID}, true
		return nil, nil
	} else if err != nil {
		return nil, d.explain(err)
	}
	now := member.Summarize(live)
	d.overtaken = now.UID != d.seen.UID || now.Generation != d.seen.Generation ||
		stampOf(now.Annotations) != stampOf(d.seen.Annotations)
	d.answer, d.seen = &answer{bundle: now}, now
	return live, nil
}

// prepare writes what the bundle needs. The hub's own operator, and the originals of the copies, are not the
// fleet's to change.
func (d *delivery) prepare(ctx context.Context) (err error) {
	for _, copied := range d.content.Copies {
		if !d.isHub || copied.Namespace != d.home {
			err = ensureCopy(ctx, d.client, copied, d.claim)
		} else if d.gated && d.content.BuildsFrom(copied, d.Labels) {
			err = fault.Blockedf(v1alpha1.ReasonFleetInvalid,
				"the hub's own bundle would read the original of %s, and get each edit before its stage: "+
					"give the copy a toNamespace, and read it from there", copied.ID())
		}
		if err != nil {
			return err
		}
	}
	if err := d.grantFirst(ctx); err != nil || d.waiting != "" {
		return err
	}
	if d.content.Operator != nil && !d.isHub {
		d.waiting, err = operator.Ensure(ctx, d.client, d.content.Operator,
			operator.Options{Owner: d.owner, Adopt: d.adopt})
	}
	return err
}

func (d *delivery) blank() *v1alpha1.PlatformBundle {
	return &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: d.fleet}}
}

func (d *delivery) stamped(
	bundle *v1alpha1.PlatformBundle, spec *v1alpha1.PlatformBundleSpec, stamp map[string]string,
) *v1alpha1.PlatformBundle {
	for key, value := range stamp {
		metav1.SetMetaDataAnnotation(&bundle.ObjectMeta, key, value)
	}
	// The operator would take the nulls of an earlier spec's values from there.
	delete(bundle.Annotations, corev1.LastAppliedConfigAnnotation)
	bundle.Spec = *spec
	metav1.SetMetaDataLabel(&bundle.ObjectMeta, v1alpha1.FleetLabel, d.fleet)
	return bundle
}

// replacement puts a spec in place of another. An apply would leave the fields that others have added.
func replacement(version string, spec *v1alpha1.PlatformBundleSpec, stamp map[string]string) client.Patch {
	pathOf := func(key string) string { return "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1") }
	operations := []kube.PatchOperation{
		{Op: "add", Path: "/metadata/resourceVersion", Value: version},
		{Op: "add", Path: "/spec", Value: spec},
	}
	// One holds the nulls of an edit's values, and the other asks about the spec before.
	for _, key := range []string{corev1.LastAppliedConfigAnnotation, v1alpha1.FleetProbeAnnotation} {
		operations = append(operations, // Only what is there can be removed.
			kube.PatchOperation{Op: "add", Path: pathOf(key), Value: "{}"},
			kube.PatchOperation{Op: "remove", Path: pathOf(key)})
	}
	for key, value := range stamp {
		operations = append(operations, kube.PatchOperation{Op: "add", Path: pathOf(key), Value: value})
	}
	data, _ := json.Marshal(operations) // The spec was decoded from JSON.
	return client.RawPatch(types.JSONPatchType, data)
}

// explain words the member's answer to a request for the bundle.
func (d *delivery) explain(err error) error {
	if err == nil {
		return nil
	}
	_, unknown, strict := strings.Cut(err.Error(), "strict decoding error: ")
	switch {
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		d.overtaken = true
		return nil
	case strict:
		return fault.Blockedf(v1alpha1.ReasonObjectRejected,
			"the cluster's operator is too old for the bundle (%s): upgrade it, or set spec.operator", unknown)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return fault.Invalidf(v1alpha1.ReasonObjectRejected, "the cluster refuses the bundle: %v", err)
	case apierrors.IsForbidden(err):
		return denied(err)
	}
	return fmt.Errorf("writing the bundle: %w", err)
}

func denied(err error) error {
	return fault.Blockedf(v1alpha1.ReasonPermissionDenied,
		"%v: allow that in the cluster, as running `kubectl bundle join` again does for RBAC", err)
}
