package build

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// releaseOf puts the components together with what else a spec declares.
func releaseOf(spec *v1alpha1.PlatformBundleSpec, phases [][]*item) *release.Release {
	built := &release.Release{Namespaces: spec.Namespaces}
	for i, items := range phases {
		phase := release.Phase{Name: spec.Phases[i].Name}
		for _, it := range items {
			phase.Components = append(phase.Components, it.component)
		}
		built.Phases = append(built.Phases, phase)
	}
	for i := range spec.Certificates {
		built.Certificates = append(built.Certificates, certificateOf(&spec.Certificates[i]))
	}
	return built
}

// assembler completes a release, orders it, and finds the faults that show only in the whole.
type assembler struct {
	cluster           Cluster
	references        *references
	owners            Ownership
	current, previous *release.Release
}

func (a *assembler) run(result *Result, built *release.Release) {
	a.shareCRDs(built)
	if built.Equal(a.current) {
		result.Release = a.current
		return
	}
	plan, faults := order.Build(built, kube.SurroundingsOf(a.cluster))
	result.Release, result.Plan = built, plan
	result.Faults = slices.Concat(result.Faults, faults, checkSize(plan), checkNamespaces(built.Namespaces),
		checkCertificates(plan.Certificates, a.references.reserved), a.checkResources(plan))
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
func (a *assembler) checkResources(p *order.Plan) []*fault.Fault {
	var faults []*fault.Fault
	current := a.current.Objects()
	unchanged := func(s *order.Step) bool { return current[s.ID] != nil && current[s.ID].Hash == s.Hash }
	mutates := func(id manifest.ID) bool { return id.Is(manifest.MutatingWebhooks) }
	validators := map[*order.Step]*crd.Validator{}
	for step := range p.InOrder() {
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
				step.ID, definition.ID, a.references.redact(fault.Few(found, 3, ", "))).At(p.Place(step)))
		}
	}
	return faults
}
