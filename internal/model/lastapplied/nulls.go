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
	applied := appliedValues(bundle.Annotations[corev1.LastAppliedConfigAnnotation])
	restored := bundle
	for i, phase := range bundle.Spec.Phases {
		for j, component := range phase.Components {
			if applied[component.Name] == nil || component.Values == nil {
				continue
			}
			values, _ := manifest.Parse(component.Values.Raw) // What is no mapping gets no null.
			changed := restore(values, applied[component.Name])
			if !changed || superseded(bundle.ManagedFields, phase.Name, component.Name) {
				continue
			}
			if restored == bundle {
				restored = bundle.DeepCopy()
			}
			raw, _ := json.Marshal(values) // It was decoded from JSON.
			restored.Spec.Phases[i].Components[j].Values = &runtime.RawExtension{Raw: raw}
		}
	}
	return restored
}

// appliedValues returns each component's values in the annotation, unless that has no null.
func appliedValues(annotation string) map[string]manifest.Fields {
	if !strings.Contains(annotation, "null") {
		return nil
	}
	applied, _ := manifest.Parse([]byte(annotation)) // One that is damaged says nothing.
	values := map[string]manifest.Fields{}
	for _, phase := range manifest.Maps(applied, "spec", "phases") {
		for _, component := range manifest.Maps(phase, "components") {
			values[manifest.Text(component, "name")] = manifest.Map(component, "values")
		}
	}
	return values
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

// superseded reports whether a server-side apply has declared a component's values since the annotation was written.
// Such an apply sends its nulls, and leaves the annotation stale.
func superseded(entries []metav1.ManagedFieldsEntry, phase, component string) bool {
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
			ownedOf(entry, phase, component)["f:values"] == nil:
			return false
		case writer.Time == nil:
			return true
		case entry.Time == nil || entry.Time.Equal(writer.Time):
			// Times are whole seconds, and an apply that changes nothing has none. A client-side apply owns a component
			// only if it came first.
			return ownedOf(writer, phase, component)["f:name"] != nil
		}
		return writer.Time.Before(entry.Time)
	})
}

// ownedOf returns the fields of a component that an entry owns.
func ownedOf(entry metav1.ManagedFieldsEntry, phase, component string) manifest.Fields {
	key := func(name string) string { return `k:{"name":"` + name + `"}` }
	return manifest.Map(fieldsOf(entry), "f:spec", "f:phases", key(phase), "f:components", key(component))
}

func fieldsOf(entry metav1.ManagedFieldsEntry) manifest.Fields {
	if entry.FieldsV1 == nil {
		return nil
	}
	fields, _ := manifest.Parse(entry.FieldsV1.GetRawBytes()) // The server wrote it.
	return fields
}
