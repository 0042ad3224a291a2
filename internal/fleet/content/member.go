package content

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
)

// The vars that the hub gives each member's bundle.
const (
	NameVar        = "cluster.name"
	LabelVarPrefix = "cluster.labels."
	// CopiesVar changes with the data of the copies. The member then builds again, so that Ready at the bundle's
	// generation speaks of the new data.
	CopiesVar = "fleet.copies"
	// OperatorVar changes with the operator that the hub installs, so that Ready is the word of the new one.
	OperatorVar = "fleet.operator"
)

// maxVars is the bound of a bundle's vars in the CRD.
const maxVars = 256

// Matches reports whether a selector takes a cluster. No selector takes all, and a malformed one none.
func Matches(selector *metav1.LabelSelector, clusterLabels map[string]string) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(clusterLabels))
}

// StageOf returns the index of the first stage that takes a cluster, or -1.
func StageOf(stages []v1alpha1.FleetStage, clusterLabels map[string]string) int {
	return slices.IndexFunc(stages, func(s v1alpha1.FleetStage) bool { return Matches(s.Selector, clusterLabels) })
}

// OverridesFor returns the indexes of the overrides that apply to a cluster.
func (c *Content) OverridesFor(clusterLabels map[string]string) []int {
	var matching []int
	for i, override := range c.Overrides {
		if Matches(override.Selector, clusterLabels) {
			matching = append(matching, i)
		}
	}
	return matching
}

// For returns the spec of a member's bundle. Its values may hold nulls, which a merge patch would lose.
func (c *Content) For(name string, clusterLabels map[string]string) (*v1alpha1.PlatformBundleSpec, error) {
	return c.With(c.OverridesFor(clusterLabels), name, clusterLabels)
}

// With is For with the given overrides, whatever they select.
func (c *Content) With(
	overrides []int, name string, clusterLabels map[string]string,
) (*v1alpha1.PlatformBundleSpec, error) {
	spec := c.Bundle.DeepCopy()
	vars := map[string]string{}
	maps.Copy(vars, spec.Vars)
	for _, i := range overrides {
		maps.Copy(vars, c.Overrides[i].Vars)
		if err := apply(spec, &c.Overrides[i]); err != nil {
			return nil, invalidf("spec.overrides[%d]: %v", i, err)
		}
	}
	if len(spec.Phases) == 0 {
		return nil, invalidf("spec.overrides: those that match omit every component: " +
			"keep one, or leave the cluster out with spec.clusters.selector")
	}
	vars[NameVar] = name
	for key, value := range clusterLabels {
		vars[LabelVarPrefix+key] = value
	}
	if len(c.Copies) > 0 {
		vars[CopiesVar] = digestOf(c.Copies)
	}
	if c.Operator != nil {
		vars[OperatorVar] = digestOf(c.Operator)
	}
	if len(vars) > maxVars {
		return nil, invalidf("with the cluster's name and labels, the bundle has more than the limit of %d vars: "+
			"move some to a ConfigMap in varsFrom, and copy that", maxVars)
	}
	spec.Vars = vars
	return spec, nil
}

// apply lays an override's values over a spec, and takes out what it omits.
func apply(spec *v1alpha1.PlatformBundleSpec, override *v1alpha1.FleetOverride) error {
	for _, component := range components(spec) {
		values := override.Values[component.Name]
		if len(values.Raw) == 0 {
			continue
		}
		var files []render.ValuesFile
		if component.Values != nil {
			files = append(files, render.ValuesFile{Name: "the bundle's values", Data: component.Values.Raw})
		}
		merged, err := render.MergeValues(append(files, render.ValuesFile{Name: "values", Data: values.Raw}))
		if err != nil {
			return fmt.Errorf("component %s: %w", component.Name, err)
		}
		component.Values = &runtime.RawExtension{Raw: merged}
	}
	omitted := func(c v1alpha1.Component) bool { return slices.Contains(override.Omit, c.Name) }
	for i := range spec.Phases {
		spec.Phases[i].Components = slices.DeleteFunc(spec.Phases[i].Components, omitted)
	}
	spec.Phases = slices.DeleteFunc(spec.Phases, func(p v1alpha1.Phase) bool { return len(p.Components) == 0 })
	return nil
}
