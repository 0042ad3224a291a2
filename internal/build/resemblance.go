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
