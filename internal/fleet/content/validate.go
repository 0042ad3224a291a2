package content

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

func invalidf(format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonFleetInvalid, format, args...)
}

// findings are the faults of a fleet's spec.
type findings []*fault.Fault

func (f *findings) addf(format string, args ...any) { *f = append(*f, invalidf(format, args...)) }

// Validate returns one *fault.Fault for all that is wrong with a fleet's spec, or nil.
func Validate(fleet *v1alpha1.PlatformFleet) error {
	if faults := Faults(fleet); len(faults) > 0 {
		return fault.Join(faults)
	}
	return nil
}

// Faults is Validate with each fault by itself. A message starts with the field's path.
func Faults(fleet *v1alpha1.PlatformFleet) []*fault.Fault {
	var f findings
	spec := &fleet.Spec
	f.checkSelector("spec.clusters.selector", spec.Clusters.Selector)
	f.checkVars("spec.bundle", spec.Bundle.Vars)
	var names []string
	for _, component := range components(&spec.Bundle) {
		names = append(names, component.Name)
		f.checkSource(component)
	}
	for i := range spec.Overrides {
		f.checkOverride(fmt.Sprintf("spec.overrides[%d]", i), &spec.Overrides[i], names)
	}
	for i := range spec.Stages {
		f.checkStage(fmt.Sprintf("spec.stages[%d]", i), &spec.Stages[i], spec.Stages[:i])
	}
	f.checkCopies(spec)
	return f
}

func (f *findings) checkSelector(place string, selector *metav1.LabelSelector) {
	var problems []string
	options := validation.LabelSelectorValidationOptions{}
	for _, err := range validation.ValidateLabelSelector(selector, options, field.NewPath(place)) {
		// The library's examples and regular expression are longer than all the rest.
		problem, _, _ := strings.Cut(err.Error(), " (e.g. ")
		problems = append(problems, strings.Replace(problem, "not a valid selector operator",
			"it must be In, NotIn, Exists or DoesNotExist", 1))
	}
	slices.Sort(problems) // They come from a map.
	for _, problem := range problems {
		f.addf("%s: correct the selector", problem)
	}
}

func (f *findings) checkVars(place string, vars map[string]string) {
	for _, name := range []string{NameVar, CopiesVar, OperatorVar} {
		if _, set := vars[name]; set {
			f.addf("%s.vars: the hub sets %s: use another name", place, name)
		}
	}
}

// checkSource refuses an address with a placeholder. No bundle fills one, and the hub pins one source for all.
func (f *findings) checkSource(component *v1alpha1.Component) {
	address := component.Source
	address.Inline = ""
	text, _ := json.Marshal(address) // It was decoded from JSON.
	if strings.Contains(string(text), "${") {
		f.addf("spec.bundle, component %s: source has a ${placeholder}, and vars are not filled there: "+
			"write a component for each source, and omit the others in overrides", component.Name)
	}
}

func (f *findings) checkOverride(place string, override *v1alpha1.FleetOverride, components []string) {
	f.checkSelector(place+".selector", override.Selector)
	f.checkVars(place, override.Vars)
	known := func(list string, names []string) {
		for _, name := range names {
			if !slices.Contains(components, name) {
				f.addf("%s.%s: the bundle has no component %q: name one of %s",
					place, list, fault.Clip(name, 100), fault.Few(components, 10, ", "))
			}
		}
	}
	known("values", slices.Sorted(maps.Keys(override.Values)))
	known("omit", override.Omit)
	kept := func(name string) bool { return !slices.Contains(override.Omit, name) }
	if len(override.Omit) > 0 && !slices.ContainsFunc(components, kept) {
		f.addf("%s.omit: it leaves no component: "+
			"keep one, or leave these clusters out with spec.clusters.selector", place)
	}
}

func (f *findings) checkStage(place string, stage *v1alpha1.FleetStage, earlier []v1alpha1.FleetStage) {
	f.checkSelector(place+".selector", stage.Selector)
	i := slices.IndexFunc(earlier, func(s v1alpha1.FleetStage) bool { return covers(s.Selector, stage.Selector) })
	if i >= 0 {
		f.addf("%s: stage %s can have no member, as stage %s comes first and takes them all: "+
			"narrow the selector of %[3]s, or put %[2]s first", place, stage.Name, earlier[i].Name)
	}
	f.checkBudget(place+".maxConcurrent", stage.MaxConcurrent, 1)
	f.checkBudget(place+".maxFailures", stage.MaxFailures, 0)
	f.checkBudget(place+".maxUnreachable", stage.MaxUnreachable, 0)
}

// covers reports whether narrow asks for all that wide does, so that wide selects whatever narrow selects.
func covers(wide, narrow *metav1.LabelSelector) bool {
	if wide == nil {
		return true
	}
	if narrow == nil {
		narrow = &metav1.LabelSelector{}
	}
	for key, value := range wide.MatchLabels {
		if asked, set := narrow.MatchLabels[key]; !set || asked != value {
			return false
		}
	}
	return !slices.ContainsFunc(wide.MatchExpressions, func(wanted metav1.LabelSelectorRequirement) bool {
		return !slices.ContainsFunc(narrow.MatchExpressions, func(asked metav1.LabelSelectorRequirement) bool {
			return equality.Semantic.DeepEqual(asked, wanted)
		})
	})
}

func (f *findings) checkBudget(place string, budget *intstr.IntOrString, least int) {
	if budget == nil {
		return
	}
	count, err := intstr.GetScaledValueFromIntOrPercent(budget, 100, false)
	if err != nil || count < least || budget.Type == intstr.String && count > 100 {
		f.addf("%s: %q is no budget: write a number of at least %d, or a percentage such as 10%%",
			place, fault.Clip(budget.String(), 40), least)
	}
}

func (f *findings) checkCopies(spec *v1alpha1.PlatformFleetSpec) {
	first := map[manifest.ID]int{}
	for i, wanted := range spec.Copy {
		from, to := Ends(spec, wanted)
		if ca := spec.Authority; ca != nil && ca.SecretRef != nil &&
			from == manifest.NewID(manifest.Secret, ca.SecretRef.Namespace, ca.SecretRef.Name) {
			f.addf("spec.copy[%d]: %s is the fleet's CA, whose key stays on the hub: "+
				"remove the copy, and spec.bundle.authority with it", i, from)
		}
		if store.Reserved(to.Namespace, to) {
			f.addf("spec.copy[%d]: %s is named as the operator's state is, which is never copied: name another", i, to)
		}
		if other, taken := first[to]; taken {
			f.addf("spec.copy[%d]: spec.copy[%d] also writes %s: keep one of the two", i, other, to)
		} else {
			first[to] = i
		}
	}
}
