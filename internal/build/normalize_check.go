package build

import (
	"context"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// checkServed refuses a built-in API that the cluster lacks. Unlike a custom kind, it will not come by waiting.
func checkServed(object manifest.Fields, kind *kind) error {
	gvk := manifest.KindOf(object)
	switch {
	case gvk.Version == "":
		return invalidf("%s has a malformed apiVersion: write it as group/version", manifest.IDOf(object))
	case !manifest.BuiltIn(gvk.Group), kind != nil && (kind.own || slices.Contains(kind.Served, gvk.Version)):
		return nil
	case kind == nil:
		return invalidf("%s: the cluster serves no such kind in %s: correct its kind or apiVersion, or remove it",
			manifest.IDOf(object), gvk.GroupVersion())
	}
	return invalidf("%s: the cluster does not serve %s for this kind: rewrite it for %s",
		manifest.IDOf(object), gvk.GroupVersion(), strings.Join(kind.Served, " or "))
}

// check finds the faults of one normalised object.
func (n *normalizer) check(ctx context.Context, object *manifest.Object, fields manifest.Fields) error {
	if n.references.reserved(object.ID) {
		return reservedFault(v1alpha1.ReasonManifestInvalid, object.ID)
	}
	if object.ID.Is(manifest.CRD) && n.inventory[object.ID].Hash == object.Hash {
		return nil // It passed before it was applied, and may be megabytes.
	}
	found := manifest.CheckTypes(fields)
	if len(found.Certain) > 0 {
		return invalidf("%s is invalid: %s", object.ID, n.references.redact(fault.Few(found.Certain, 3, ", ")))
	}
	if !found.UnknownFields {
		return nil
	}
	// Only the cluster can tell a typing mistake from a field that is newer than this build. It checks types before
	// admission, so the namespace need not exist, and any other refusal may be gone by the object's turn.
	ref := n.cluster.Kind(object.ID.GroupKind()).Ref(object.Version, object.ID)
	err := n.cluster.ApplyDryRun(ctx, ref, object.JSON)
	if apply.IllTyped(err) {
		return invalidf("%s %s", object.ID, n.references.redact(apply.Classify(err).Detail))
	}
	return nil
}
