package operator

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Options says on whose behalf the operator is installed.
type Options struct {
	// Owner identifies the fleet, as v1alpha1.FleetAnnotation does.
	Owner string
	// Adopt takes over an operator that someone else has installed.
	Adopt bool
}

// Ensure brings a member's operator to install, and writes nothing if it is there. It never waits: waiting says what
// for, and is empty once the CRDs are established and the Deployment has rolled out. Only then does it delete what an
// earlier Install had and this one lacks. It never deletes a CRD, the namespace or state.
func Ensure(ctx context.Context, c client.Client, install *Install, options Options) (waiting string, err error) {
	m := member{client: c, Options: options}
	objects, err := m.observe(ctx, install)
	if err != nil {
		return "", err
	}
	kept, err := m.readRecord(ctx)
	if err != nil {
		return "", err
	}
	if refusal := m.mayTake(objects, kept); refusal != nil {
		if !m.Adopt { // An adopt that is set from now on is a new request.
			err = m.writeRecord(ctx, kept, kept.forgetting(m.Owner))
		}
		return "", cmp.Or(err, refusal)
	}
	if waiting, err := m.ensureNamespace(ctx); waiting != "" || err != nil {
		return waiting, err
	}
	wanted := removable(objects)
	stale := slices.DeleteFunc(slices.Clone(kept.objects), func(r ref) bool { return slices.Contains(wanted, r) })
	held := kept.heldBy(m.Owner, slices.Concat(wanted, stale))
	if err := m.writeRecord(ctx, kept, held); err != nil {
		return "", err
	}
	for _, o := range objects {
		if err := m.converge(ctx, o); err != nil {
			return "", err
		}
	}
	if waiting, err := readiness(objects); waiting != "" || err != nil {
		return waiting, err
	}
	for _, r := range slices.Backward(stale) {
		if err := m.remove(ctx, r); err != nil {
			return "", err
		}
	}
	return "", m.writeRecord(ctx, held, held.heldBy(m.Owner, wanted))
}

// observe pairs the objects of install, stamped for the owner, with the member's.
func (m member) observe(ctx context.Context, install *Install) ([]*object, error) {
	var objects []*object
	for _, data := range install.Objects {
		desired, err := manifest.Parse(data)
		if err != nil {
			return nil, fault.Blockedf(v1alpha1.ReasonStateUnreadable, "the revision's operator is damaged: %v", err)
		}
		annotations := manifest.EnsureMap(desired, "metadata", "annotations")
		annotations[v1alpha1.FleetAnnotation], annotations[digestAnnotation] = m.Owner, digest.Short(data)
		o := &object{ref: refOf(desired), desired: desired}
		if o.live, err = m.get(ctx, o.ref); err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// removable leaves out the CRDs: deleting one would delete every bundle.
func removable(objects []*object) (refs []ref) {
	for _, o := range objects {
		if !o.id().Is(manifest.CRD) {
			refs = append(refs, o.ref)
		}
	}
	return refs
}

// mayTake refuses someone else's operator. CRDs alone are nobody's, as every uninstall leaves them.
func (m member) mayTake(objects []*object, kept record) error {
	for _, o := range objects {
		if home := boundElsewhere(o); home != "" {
			return fault.Blockedf(v1alpha1.ReasonOwnershipConflict, "the operator already runs in the namespace %s, "+
				"which holds its state, and a fleet installs it only in %s: remove spec.operator", home, Namespace)
		}
	}
	for _, o := range objects {
		switch {
		case o.live == nil || o.id().Is(manifest.CRD) || ownerOf(o.live) == m.Owner:
		case !m.Adopt:
			return fault.Blockedf(v1alpha1.ReasonOwnershipConflict, "the operator was installed by %s: "+
				"set spec.adopt to take it over, or remove spec.operator", installerOf(o.live))
		case slices.Contains(kept.former, m.Owner):
			return fault.Blockedf(v1alpha1.ReasonOwnershipConflict, "the fleet %s has adopted the operator: "+
				"remove spec.operator or, to take it back, remove spec.adopt and then set it again", kept.owner)
		}
	}
	return nil
}

// boundElsewhere returns the namespace of another operator that o, if it is the operator's binding, now serves.
func boundElsewhere(o *object) string {
	if o.id() != manifest.NewID(manifest.ClusterRoleBinding, "", Name) {
		return ""
	}
	for _, subject := range manifest.Maps(o.live, "subjects") {
		home := manifest.Text(subject, "namespace")
		if manifest.Text(subject, "name") == Name && home != Namespace {
			return home
		}
	}
	return ""
}

func ownerOf(live manifest.Fields) string {
	return manifest.Text(live, "metadata", "annotations", v1alpha1.FleetAnnotation)
}

func installerOf(live manifest.Fields) string {
	if owner := ownerOf(live); owner != "" {
		return "the fleet " + owner
	}
	if release := manifest.Text(live, "metadata", "annotations", "meta.helm.sh/release-name"); release != "" {
		return "the Helm release " + release
	}
	return "someone else"
}

// readiness names the first object that is not ready.
func readiness(objects []*object) (waiting string, err error) {
	for _, o := range objects {
		switch verdict := health.Of(o.live); verdict.State {
		case health.Failed:
			return "", fault.Blockedf(v1alpha1.ReasonObjectFailed, "the operator's %s %s", o.id(), verdict.Detail)
		case health.Waiting:
			return "the operator's " + o.id().String() + " " + verdict.Detail, nil
		}
	}
	return "", nil
}

// ensureNamespace leaves one that exists as it is.
func (m member) ensureNamespace(ctx context.Context) (waiting string, err error) {
	home := ref{APIVersion: "v1", Kind: "Namespace", Name: Namespace}
	live, err := m.get(ctx, home)
	switch {
	case err != nil:
		return "", err
	case live == nil:
		_, err = m.apply(ctx, home.blank().Object)
		return "", err
	case (&unstructured.Unstructured{Object: live}).GetDeletionTimestamp() != nil:
		return "the namespace " + Namespace + " is being deleted", nil
	}
	return "", nil
}
