// Package lastapplied finds the nulls that client-side apply takes out of a bundle's values. kubectl and Argo CD send
// none, and keep them only in the last-applied annotation.
package lastapplied

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// WithNulls returns a copy of a bundle with the nulls that its values have lost, or the bundle itself if there are
// none. A key that has been given a value since keeps it.
func WithNulls(bundle *v1alpha1.PlatformBundle) *v1alpha1.PlatformBundle {
	applied := appliedTo(&bundle.ObjectMeta)
	if applied == nil {
		return bundle
	}
	restored := bundle.DeepCopy()
	if !restoreBundle(&restored.Spec, applied, bundle.ManagedFields, "spec") {
		return bundle
	}
	return restored
}

// FleetWithNulls returns a copy of a fleet with the nulls that the values of its bundle, overrides and operator have
// lost.
func FleetWithNulls(fleet *v1alpha1.PlatformFleet) *v1alpha1.PlatformFleet {
	applied, fleet := appliedTo(&fleet.ObjectMeta), fleet.DeepCopy()
	spec := &fleet.Spec
	restoreBundle(&spec.Bundle, applied, fleet.ManagedFields, "spec", "bundle")
	current := func(field string) bool {
		declares := func(fields manifest.Fields) bool { return manifest.Map(fields, "f:spec", field) != nil }
		return !superseded(fleet.ManagedFields, declares, declares)
	}
	overrides := manifest.Maps(applied, "spec", "overrides")
	if len(overrides) == len(spec.Overrides) && current("f:overrides") {
		for i, override := range spec.Overrides {
			for name, values := range override.Values {
				restoreValues(&values, manifest.Map(overrides[i], "values", name))
				override.Values[name] = values
			}
		}
	}
	if spec.Operator != nil && current("f:operator") {
		restoreValues(spec.Operator.Values, manifest.Map(applied, "spec", "operator", "values"))
	}
	return fleet
}

// appliedTo returns the object in the annotation, unless that has no null.
func appliedTo(object *metav1.ObjectMeta) manifest.Fields {
	annotation := object.Annotations[corev1.LastAppliedConfigAnnotation]
	if !strings.Contains(annotation, "null") {
		return nil
	}
	applied, _ := manifest.Parse([]byte(annotation)) // One that is damaged says nothing.
	return applied
}

// restoreBundle restores the nulls of the bundle's spec that an object has at path, and reports whether there were any.
func restoreBundle(
	spec *v1alpha1.PlatformBundleSpec, applied manifest.Fields, entries []metav1.ManagedFieldsEntry, path ...string,
) (changed bool) {
	values := map[string]manifest.Fields{}
	for _, phase := range manifest.Maps(manifest.Map(applied, path...), "phases") {
		for _, component := range manifest.Maps(phase, "components") {
			values[manifest.Text(component, "name")] = manifest.Map(component, "values")
		}
	}
	for _, phase := range spec.Phases {
		for i, component := range phase.Components {
			owns := func(field string) func(manifest.Fields) bool {
				return func(fields manifest.Fields) bool {
					return ownedOf(fields, path, phase.Name, component.Name)[field] != nil
				}
			}
			restored := component.Values.DeepCopy()
			lost := restoreValues(restored, values[component.Name])
			if lost && !superseded(entries, owns("f:values"), owns("f:name")) {
				phase.Components[i].Values, changed = restored, true
			}
		}
	}
	return changed
}

// restoreValues is restore for values in JSON, which may be nil.
func restoreValues(values *runtime.RawExtension, applied manifest.Fields) bool {
	if values == nil || applied == nil {
		return false
	}
	actual, _ := manifest.Parse(values.Raw) // What is no mapping gets no null.
	changed := restore(actual, applied)
	if changed {
		values.Raw, _ = json.Marshal(actual) // It was decoded from JSON.
	}
	return changed
}

// restore gives actual, in place, the keys that it lacks and that are null in applied. It reports whether there
// were any.
func restore(actual, applied any) (changed bool) {
	switch applied := applied.(type) {
	case manifest.Fields:
		fields, _ := actual.(manifest.Fields)
		for key, value := range applied {
			child, present := fields[key]
			switch {
			case present:
				changed = restore(child, value) || changed
			case value == nil && fields != nil:
				fields[key], changed = nil, true
			}
		}
	case []any:
		items, _ := actual.([]any)
		if len(items) != len(applied) {
			return false
		}
		for i := range items {
			changed = restore(items[i], applied[i]) || changed
		}
	}
	return changed
}

// upToDateManager is the one manager for whose server-side applies the API server rewrites the annotation.
const upToDateManager = "kubectl"

// superseded reports whether a server-side apply has declared some values since the annotation was written. Such an
// apply sends its nulls, and leaves the annotation stale. The functions tell whether a manager's fields hold the
// values, and whether they hold what the values belong to.
func superseded(entries []metav1.ManagedFieldsEntry, ownsValues, ownsHolder func(manifest.Fields) bool) bool {
	at := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		annotations := manifest.Map(fieldsOf(entry), "f:metadata", "f:annotations")
		return annotations["f:"+corev1.LastAppliedConfigAnnotation] != nil
	})
	var writer metav1.ManagedFieldsEntry
	if at >= 0 {
		writer = entries[at]
	}
	return slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		switch {
		case entry.Operation != metav1.ManagedFieldsOperationApply, entry.Manager == upToDateManager,
			!ownsValues(fieldsOf(entry)):
			return false
		case writer.Time == nil:
			return true
		case entry.Time == nil || entry.Time.Equal(writer.Time):
			// Times are whole seconds, and an apply that changes nothing has none. A client-side apply owns a component
			// only if it came first.
			return ownsHolder(fieldsOf(writer))
		}
		return writer.Time.Before(entry.Time)
	})
}

// ownedOf returns the fields of a component among those that a manager owns. The bundle's spec is at path.
func ownedOf(fields manifest.Fields, path []string, phase, component string) manifest.Fields {
	for _, name := range path {
		fields = manifest.Map(fields, "f:"+name)
	}
	key := func(name string) string { return `k:{"name":"` + name + `"}` }
	return manifest.Map(fields, "f:phases", key(phase), "f:components", key(component))
}

func fieldsOf(entry metav1.ManagedFieldsEntry) manifest.Fields {
	if entry.FieldsV1 == nil {
		return nil
	}
	fields, _ := manifest.Parse(entry.FieldsV1.GetRawBytes()) // The server wrote it.
	return fields
}
