package build

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/release"
)

// Resembles reports, with no source, whether a component's spec is that of a rendered one: it has the same namespace
// and release name, or differs in nothing but its name.
func Resembles(spec v1alpha1.Component, rendered *release.Component) bool {
	if releaseName(&spec) == rendered.Release {
		return true
	}
	spec.Name = rendered.Name
	return digestOf(spec) == rendered.Spec
}

// OnlyRulesDiffer reports whether a spec has a rendered component with no change but to how its objects are treated.
func OnlyRulesDiffer(bundle *v1alpha1.PlatformBundleSpec, rendered *release.Component) bool {
	for _, phase := range bundle.Phases {
		for _, spec := range phase.Components {
			spec.Adopt, spec.Recreate = rendered.Adopt, rendered.Recreate
			spec.Ignore, spec.Readiness = rendered.Ignore, rendered.Readiness
			if spec.Name == rendered.Name && digestOf(spec) == rendered.Spec {
				return true
			}
		}
	}
	return false
}

// SpecDigest identifies the part of a spec that a release depends on.
func SpecDigest(spec *v1alpha1.PlatformBundleSpec) string {
	var parts []string
	for _, phase := range spec.Phases {
		parts = append(parts, phase.Name)
		for _, component := range phase.Components {
			parts = append(parts, digestOf(component))
		}
	}
	for _, certificate := range spec.Certificates {
		parts = append(parts, digestOf(certificate))
	}
	for _, namespace := range spec.Namespaces {
		parts = append(parts, digestOf(namespace))
	}
	return digest.Of(slices.Concat(parts, variablesDigest(spec), spec.AcceptDataLoss)...)
}

// variablesDigest returns the parts that a spec's variables add to its digest: none, if it has no variables.
func variablesDigest(spec *v1alpha1.PlatformBundleSpec) []string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(spec.Vars)) {
		parts = append(parts, digest.Of("vars", name, spec.Vars[name]))
	}
	for _, ref := range spec.VarsFrom {
		optional := strconv.FormatBool(ref.Optional)
		parts = append(parts, digest.Of("varsFrom", ref.Kind, ref.Namespace, ref.Name, optional))
	}
	return parts
}

type specPart interface {
	v1alpha1.Component | v1alpha1.Source | v1alpha1.Certificate | v1alpha1.Namespace | []v1alpha1.Patch |
		map[string]string
}

func digestOf[T specPart](part T) string {
	data, _ := json.Marshal(part) // It was decoded from JSON.
	return digest.Of(string(data))
}

// releaseName returns a component's Helm release, as namespace/name.
func releaseName(spec *v1alpha1.Component) string {
	return spec.GetNamespace() + "/" + spec.GetReleaseName()
}
