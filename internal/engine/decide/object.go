package decide

import (
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Object is all that is known of one of a plan's objects.
type Object struct {
	Step *order.Step
	// Request holds the form that is desired now, what is laid over it, and the live object.
	apply.Request
	Recorded *store.Entry

	// Read means that Live is the answer to a request of this pass, and not what a watch shows.
	Read bool
	// Difference is what a read has found of the object as it is now, if there has been one.
	Difference *Difference
	// Verified means that the object has been seen as Recorded describes it, and that no write to it is in doubt.
	Verified bool
	// Contested means that the repairs of Difference are being slowed.
	Contested bool
	// FromCertManager means that Live is a Secret which the bundle takes over from cert-manager.
	FromCertManager bool
	// Immutable holds the fields that the server has refused to change. Rescoped means that a CRD changes its scope.
	Immutable []string
	Rescoped  bool
}

// Policy is what a bundle allows.
type Policy struct {
	Suspended bool
	// ReportDrift means that drift is not repaired.
	ReportDrift bool
	// Open means that the current release may be rolled out.
	Open bool
	// Built means that a build has confirmed, since the operator's start, what the bundle wants.
	Built bool
}

// Difference is how a live object differs from what was applied.
type Difference struct {
	Changes []drift.Change
	Missing bool
}

// Any reports whether there is a difference.
func (d *Difference) Any() bool { return d != nil && (d.Missing || len(d.Changes) > 0) }

// String completes a sentence that begins with the object's name.
func (d *Difference) String() string {
	if d.Missing {
		return "was deleted"
	}
	changes := make([]string, len(d.Changes))
	for n, change := range d.Changes {
		changes[n] = change.String()
	}
	return "has drifted: " + fault.Few(changes, 3, ", ")
}

// Form returns the form that an object should have now, or nil if it is to be left alone. Where changes are not
// allowed, that is the one in which it was last applied. The entry and the previous form may be nil.
func Form(step *order.Step, entry *store.Entry, previous *manifest.Object, changing bool) *manifest.Object {
	switch {
	case changing:
		return step.Object
	case entry == nil || step.Unresolved:
		return nil
	case entry.Hash == step.Hash, step.Placeholder && entry.UID != "":
		return step.Object
	case previous != nil && entry.Hash == previous.Hash:
		return previous
	case step.Certificate != nil && entry.Overlay != "":
		return step.Object // A certificate is renewed whatever holds the rollout up.
	}
	return nil
}

// Guest reports whether a live object is a Namespace that the bundle did not create.
// It writes only what it declares there.
func Guest(bundle string, entry *store.Entry, actual *live.Object) bool {
	if !entry.Is(manifest.Namespace) || actual == nil {
		return false
	}
	return actual.Bundle != bundle && (actual.UID != entry.UID || entry.Guest)
}

// Interim reports whether a CRD has to keep, for now, versions that it no longer declares.
func Interim(desired *manifest.Object, entry *store.Entry, actual *live.Object) bool {
	if desired.Definition == nil || actual == nil {
		return false
	}
	m := entry.Migration
	migrated := m != nil && m.Hash == desired.Hash && m.Stage == crdmigrate.StageFinished
	return !migrated && len(actual.Definition.DroppedBy(desired.Definition)) > 0
}

// Repairs reports whether a write would put back what was applied before, with a newer certificate or CA at most.
func (o *Object) Repairs() bool {
	return o.Recorded.Hash == o.Object.Hash && (o.Recorded.Overlay == "") == (o.Overlay.Digest() == "")
}

// Renews reports whether a newer certificate or CA is all that a write would change.
func (o *Object) Renews() bool { return o.Repairs() && !o.SameOverlay() && o.Intact() }

// SameOverlay reports whether the certificate or CA is the one that was applied.
func (o *Object) SameOverlay() bool { return o.Recorded.Overlay == o.Overlay.Digest() }

// Intact reports whether our fields are as the last apply left them.
func (o *Object) Intact() bool { return o.Recorded.Intact(o.Request) }

// NothingToSet reports whether the object is a Namespace that is there, and on which the bundle declares nothing.
func (o *Object) NothingToSet() bool {
	return o.Guest && o.Live.Fingerprints[o.Manager()] == "" && order.IsBareNamespace(o.Object)
}

// Mine reports whether the live object is the one that the bundle applied, or one that it may take.
//
// An object that someone has put in place of ours is drift, as long as the bundle is known to want that name still.
// One that may hold their data is never taken.
func (o *Object) Mine(policy Policy) bool {
	entry := o.Recorded
	switch {
	case o.Guest, o.Live.UID == entry.UID, o.Live.Ours():
		return true
	case !policy.Open:
		return false
	case o.FromCertManager:
		return true
	case entry.UID == "":
		return Adoptable(o.Step) || comesWithNamespace(o.Step.ID) && !entry.Existed
	}
	return policy.Built && !entry.Protected && !order.Protected(o.Step.ID)
}

// Adoptable is false for a mesh's CA, as adoption would replace its key.
func Adoptable(step *order.Step) bool {
	return step.Policy.Adopt && (step.Certificate == nil || !step.Certificate.Mesh)
}

// comesWithNamespace: Kubernetes puts this ServiceAccount in each new Namespace,
// sooner than a chart that declares it can.
func comesWithNamespace(id manifest.ID) bool {
	return id == manifest.ID{Kind: "ServiceAccount", Namespace: id.Namespace, Name: "default"}
}

// Foreign completes a sentence about an object that exists and is not the operator's.
func Foreign(object *live.Object) string {
	return "already exists and belongs to " + object.Installer +
		": set adopt: true on the component to take it over, or remove it from the bundle"
}
