package live

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// GuestManager is the field manager with which a bundle writes to an object that it did not create: a shared
// Namespace, or a target of injection. Each bundle has its own, or one's apply would remove another's fields.
func GuestManager(bundle string) string { return v1alpha1.FieldManager + ":" + bundle }

// readOwnership fills Fingerprints and Trust from managedFields.
//
// A fingerprint covers the set of fields that a manager owns, which shrinks when anyone else changes or removes one,
// and their live values, which also betray a writer that uses our name and a mutating webhook that acts on another's
// write. Status, and fields that others add, do not disturb it.
func (o *Object) readOwnership(object manifest.Fields) {
	var others []manifest.Fields
	ours := map[string]manifest.Fields{}
	for _, entry := range manifest.Maps(object, "metadata", "managedFields") {
		manager := manifest.Text(entry, "manager")
		if manifest.Text(entry, "operation") == "Apply" && manifest.Text(entry, "subresource") == "" &&
			(manager == v1alpha1.FieldManager || strings.HasPrefix(manager, GuestManager(""))) {
			ours[manager] = manifest.Map(entry, "fieldsV1")
		} else {
			others = append(others, manifest.Map(entry, "fieldsV1"))
		}
	}
	if set := annotatedFields(object); set != nil {
		ours[v1alpha1.FieldManager], others, o.Unappliable = set, nil, true
	}
	skip := o.readTrust(object)
	if len(ours) == 0 {
		return
	}
	main := ours[v1alpha1.FieldManager]
	o.OwnConversion = manifest.Map(main, "f:spec", "f:conversion") != nil
	for _, site := range o.Sites {
		path := manifest.WebhookPath(site.Webhook())
		if manifest.Map(main, path...) != nil && len(descend(others, path...))+len(ours) > 1 {
			o.SharedWebhooks = append(o.SharedWebhooks, site.Webhook())
		}
	}
	o.Fingerprints = make(map[string]string, len(ours))
	for manager, set := range ours {
		w := fingerprinter{skip: skip}
		w.walk("", set, others, object)
		if o.OwnConversion {
			w.out.WriteString(o.Conversion) // It is ours as a whole, so a part that another adds is a change too.
		}
		o.Fingerprints[manager] = digest.Short(w.out.Bytes())
	}
}

// annotatedFields returns the field set that stands in for managedFields where an API has no server-side apply.
func annotatedFields(object manifest.Fields) manifest.Fields {
	encoded := manifest.Text(object, "metadata", "annotations", v1alpha1.FieldsAnnotation)
	if encoded == "" {
		return nil
	}
	set, _ := manifest.Parse([]byte(encoded)) // One that is damaged lists nothing, and is written again.
	return set
}

// AppliedFields returns the set of fields that the operator last wrote to an object.
func AppliedFields(object manifest.Fields) manifest.Fields {
	if set := annotatedFields(object); set != nil {
		return set
	}
	for _, entry := range manifest.Maps(object, "metadata", "managedFields") {
		if manifest.Text(entry, "manager") == v1alpha1.FieldManager && manifest.Text(entry, "operation") == "Apply" {
			return manifest.Map(entry, "fieldsV1")
		}
	}
	return nil
}

// readTrust fills Trust, and returns the paths of its fields.
func (o *Object) readTrust(object manifest.Fields) map[string]bool {
	fields := manifest.TrustFields(object)
	if len(fields) == 0 {
		return nil
	}
	paths := map[string]bool{}
	o.Trust = map[string]TrustValue{}
	for _, field := range fields {
		value := TrustValue{Value: field.Value()}
		for _, entry := range manifest.Maps(object, "metadata", "managedFields") {
			if manifest.Map(manifest.Map(entry, "fieldsV1"), field.Path...) != nil {
				value.Managers = append(value.Managers, manifest.Text(entry, "manager"))
			}
		}
		slices.Sort(value.Managers)
		o.Trust[field.Key], paths["/"+strings.Join(field.Path, "/")] = value, true
	}
	return paths
}

// jobFinalizerPath is no part of a fingerprint, as the finalizer is taken off without an apply.
const jobFinalizerPath = `/f:metadata/f:finalizers/v:"` + v1alpha1.JobFinalizer + `"`

type fingerprinter struct {
	out  bytes.Buffer
	skip map[string]bool
}

// walk writes the path and value of each leaf of a field set. others holds the other managers' sets at the same path.
func (w *fingerprinter) walk(path string, set manifest.Fields, others []manifest.Fields, value any) {
	if w.skip[path] || path == jobFinalizerPath {
		return
	}
	if len(set) == 0 {
		w.leaf(path, others, value)
		return
	}
	for _, element := range slices.Sorted(maps.Keys(set)) {
		if element != "." {
			w.walk(path+"/"+element, manifest.Map(set, element), descend(others, element), child(value, element))
		}
	}
}

func (w *fingerprinter) leaf(path string, others []manifest.Fields, value any) {
	w.out.WriteString(path + "=")
	// We also own a leaf where we applied an empty map, such as `resources: {}`. What others put in it is theirs.
	filled := slices.ContainsFunc(others, func(set manifest.Fields) bool { return len(set) > 0 })
	if m, isMap := value.(manifest.Fields); filled || isMap && len(m) == 0 {
		value = nil
	}
	_ = json.NewEncoder(&w.out).Encode(value) // It was decoded from JSON.
}

// descend returns the part below path of each set that has one.
func descend(sets []manifest.Fields, path ...string) []manifest.Fields {
	var below []manifest.Fields
	for _, set := range sets {
		if part := manifest.Map(set, path...); part != nil {
			below = append(below, part)
		}
	}
	return below
}

// child follows one element of a field set: "f:<name>" into a map, or "k:<keys>" into a list. The member of a set,
// "v:<value>", has nothing to follow, as the element is its value.
func child(value any, element string) any {
	if name, ok := strings.CutPrefix(element, "f:"); ok {
		parent, _ := value.(manifest.Fields)
		return parent[name]
	}
	encoded, ok := strings.CutPrefix(element, "k:")
	if !ok {
		return nil
	}
	keys, err := manifest.Parse([]byte(encoded))
	if err != nil {
		return nil
	}
	items, _ := value.([]any)
	for _, item := range items {
		if fields, _ := item.(manifest.Fields); hasKeys(fields, keys) {
			return item
		}
	}
	return nil
}

func hasKeys(item, keys manifest.Fields) bool {
	for key, value := range keys {
		if !reflect.DeepEqual(item[key], value) {
			return false
		}
	}
	return true
}
