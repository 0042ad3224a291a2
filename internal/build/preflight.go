package build

import (
	"context"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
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
func (r *run) check(ctx context.Context, object *manifest.Object, fields manifest.Fields) error {
	if r.Reserved(object.ID) {
		return reservedFault(v1alpha1.ReasonManifestInvalid, object.ID)
	}
	if object.ID.Is(manifest.CRD) && r.Inventory[object.ID].Hash == object.Hash {
		return nil // It passed before it was applied, and may be megabytes.
	}
	found := manifest.CheckTypes(fields)
	if len(found.Certain) > 0 {
		return invalidf("%s is invalid: %s", object.ID, r.redact(fault.Few(found.Certain, 3, ", ")))
	}
	if !found.UnknownFields {
		return nil
	}
	// Only the cluster can tell a typing mistake from a field that is newer than this build. It checks types before
	// admission, so the namespace need not exist, and any other refusal may be gone by the object's turn.
	ref := r.cluster.Kind(object.ID.GroupKind()).Ref(object.Version, object.ID)
	err := r.cluster.ApplyDryRun(ctx, ref, object.JSON)
	if apply.IllTyped(err) {
		return invalidf("%s %s", object.ID, r.redact(apply.Classify(err).Detail))
	}
	return nil
}

func checkSize(p *order.Plan) []*fault.Fault {
	if len(p.Steps) <= manifest.MaxObjects {
		return nil
	}
	return []*fault.Fault{invalidf("the bundle has %d objects, and the limit is %d: split it",
		len(p.Steps), manifest.MaxObjects)}
}

func checkNamespaces(namespaces []v1alpha1.Namespace) []*fault.Fault {
	var faults []*fault.Fault
	for _, namespace := range namespaces {
		path := field.NewPath("spec", "namespaces").Key(namespace.Name)
		var problems []string
		for _, err := range append(metavalidation.ValidateLabels(namespace.Labels, path.Child("labels")),
			apivalidation.ValidateAnnotations(namespace.Annotations, path.Child("annotations"))...) {
			problems = append(problems, err.Error())
		}
		if len(problems) > 0 {
			faults = append(faults, invalidf("%s: correct it", slices.Min(problems)))
		}
	}
	return faults
}

// checkResources finds the custom resources that the bundle's own CRDs would refuse, before either is installed.
func (r *run) checkResources(p *order.Plan) []*fault.Fault {
	var faults []*fault.Fault
	current := r.Current.Objects()
	unchanged := func(s *order.Step) bool { return current[s.ID] != nil && current[s.ID].Hash == s.Hash }
	mutates := func(id manifest.ID) bool { return id.Is(manifest.MutatingWebhooks) }
	validators := map[*order.Step]*crd.Validator{}
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			definition := p.Definitions[step.ID.GroupKind()]
			// A mutating webhook may supply what the schema demands.
			mutated := slices.ContainsFunc(step.Guards, mutates)
			if definition == nil || step.Preview || definition.Preview || mutated {
				continue
			}
			served := slices.Contains(definition.Definition.Served, step.Version)
			if !served || unchanged(step) && unchanged(definition) {
				continue
			}
			if validators[definition] == nil {
				validators[definition] = crd.NewValidator(definition.Fields())
			}
			found := validators[definition].Validate(step.Fields())
			if len(found) > 0 {
				faults = append(faults, invalidf("%s does not fit %s: %s; correct one of the two",
					step.ID, definition.ID, r.redact(fault.Few(found, 3, ", "))).At(p.Place(step)))
			}
		}
	}
	return faults
}
