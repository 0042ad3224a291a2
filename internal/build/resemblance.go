package build

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/release"
)

// Resembles reports, with no source, whether a component's spec is that of a rendered one: it has the same namespace
// and release name, or differs in nothing but its name.
func Resembles(spec v1alpha1.Component, rendered *release.Component) bool {
	if spec.GetNamespace()+"/"+spec.GetReleaseName() == rendered.Release {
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
