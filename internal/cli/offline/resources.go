package offline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// noteUnrendered names the components whose render, or whose values, could not be looked at.
func (r *Result) noteUnrendered() {
	for _, phase := range r.Plan.Phases {
		for _, c := range phase.Components {
			place := release.Place(phase.Name, c.Name)
			if c.Provisional && len(c.Objects) == 0 {
				r.Unchecked = append(r.Unchecked, place+": it is not checked, as it cannot be rendered without "+
					"what an earlier phase may make: give that, or a stand-in, with -f")
			}
			for _, warning := range c.Unchecked {
				r.Unchecked = append(r.Unchecked, place+": "+warning)
			}
		}
	}
}

// resourceCheck checks the custom resources that a build leaves to the API server.
type resourceCheck struct {
	*Result
	cluster *Cluster
	// plans are the bundle's own and those of its dependencies.
	plans      []*order.Plan
	validators map[schema.GroupKind]*crd.Validator
}

func (r *Result) checkResources(cluster *Cluster, plans []*order.Plan) {
	c := resourceCheck{Result: r, cluster: cluster, plans: plans, validators: map[schema.GroupKind]*crd.Validator{}}
	unserved, schemaless := map[string]bool{}, map[string]bool{}
	for step := range r.Plan.InOrder() {
		api := step.Kind().GroupVersion().String() + "/" + step.ID.Kind
		own, served := r.Plan.Definitions[step.ID.GroupKind()], cluster.Kind(step.ID.GroupKind())
		switch {
		case step.Unresolved:
			unserved[api] = true
		case own != nil && isCheckedByBuild(step, own):
		case own != nil:
			c.check(step, own.Definition, own.Fields, step.Preview || own.Preview)
		case served != nil && served.CRD != nil:
			id := manifest.NewID(manifest.CRD, "", served.CRD.Key.Name)
			c.check(step, &served.Definition, func() manifest.Fields { return cluster.objects[id] }, step.Preview)
		case !manifest.BuiltIn(step.ID.Group):
			schemaless[api] = true
		}
	}
	r.noteKinds(unserved, "the bundle does not define %s, and would wait for the cluster to serve that; "+
		"give the CRD, or the bundle in dependsOn that has it, with -f, or name the API with --api-versions")
	r.noteKinds(schemaless, "there is no schema to check %s against; give the CRD with -f")
}

func (r *Result) noteKinds(kinds map[string]bool, format string) {
	if len(kinds) > 0 {
		r.Unchecked = append(r.Unchecked, fmt.Sprintf(format, fault.Few(slices.Sorted(maps.Keys(kinds)), 5, ", ")))
	}
}

func isCheckedByBuild(step, definition *order.Step) bool {
	mutates := func(id manifest.ID) bool { return id.Is(manifest.MutatingWebhooks) }
	served := slices.Contains(definition.Definition.Served, step.Version)
	return !step.Preview && !definition.Preview && (!served || !slices.ContainsFunc(step.Guards, mutates))
}

// check makes a fault of what is certain. In a preview nothing is, and a webhook may supply a field that is required.
func (c *resourceCheck) check(step *order.Step, d *manifest.Definition, read func() manifest.Fields, preview bool) {
	if c.validators[d.Kind] == nil {
		c.validators[d.Kind] = crd.NewValidator(read())
	}
	found := c.validators[d.Kind].Validate(step.Fields())
	if !slices.Contains(d.Served, step.Version) {
		found = []string{fmt.Sprintf("apiVersion: %s is not served: use one of [%s]",
			step.Version, strings.Join(d.Served, ", "))}
	}
	if len(found) == 0 {
		return
	}
	isWrong := func(finding string) bool { return !crd.IsMissingField(finding) }
	misfit := fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%s does not fit CustomResourceDefinition %s.%s: %s",
		step.ID, d.Plural, d.Kind.Group, fault.Few(found, 3, ", ")).At(c.Plan.Place(step))
	switch {
	case preview:
		c.Unchecked = append(c.Unchecked, misfit.Message+"; that may change when it is rendered on a cluster")
	case !slices.ContainsFunc(found, isWrong) && c.isMutated(step, d):
		c.Unchecked = append(c.Unchecked, misfit.Message+"; a mutating webhook may supply that")
	default:
		misfit.Message += "; correct one of the two"
		c.Faults = append(c.Faults, misfit)
	}
}

func (c *resourceCheck) isMutated(step *order.Step, d *manifest.Definition) bool {
	creation := manifest.Creation{
		Resource: schema.GroupResource{Group: d.Kind.Group, Resource: d.Plural}, Labels: step.Labels,
	}
	if step.ID.Namespace != "" {
		namespace := c.cluster.objects[manifest.NewID(manifest.Namespace, "", step.ID.Namespace)]
		creation.NamespaceLabels = map[string]string{corev1.LabelMetadataName: step.ID.Namespace}
		maps.Copy(creation.NamespaceLabels, manifest.TextMap(namespace, "metadata", "labels"))
	}
	selects := func(w manifest.Webhook) bool { return w.Selects(creation) }
	for _, p := range c.plans {
		for id, other := range p.Steps {
			if id.Is(manifest.MutatingWebhooks) && slices.ContainsFunc(other.Webhooks, selects) {
				return true
			}
		}
	}
	return false
}
