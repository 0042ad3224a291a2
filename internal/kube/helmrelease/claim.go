package helmrelease

import (
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Claim returns a JSON patch that gives some fields of a live object to manager alone, or nil if there are none. Its
// next apply then removes them in the same write that sets its own, so the object is never invalid in between. The
// server answers Conflict if the object has changed since it was read.
func Claim(object manifest.Fields, manager string, trails []drift.Trail) []byte {
	if len(trails) == 0 {
		return nil
	}
	var others []manifest.Fields
	ours := applyEntry(manager, manifest.Text(object, "apiVersion"))
	for _, entry := range manifest.Maps(object, "metadata", "managedFields") {
		entry = runtime.DeepCopyJSON(entry)
		if entry["manager"] == manager && isApply(entry) {
			ours = entry
		} else {
			others = append(others, entry)
		}
	}
	for _, trail := range trails {
		claimed := manifest.EnsureMap(manifest.EnsureMap(ours, "fieldsV1"), trail...)
		claimed["."] = manifest.Fields{}
		for _, entry := range others {
			addFields(claimed, manifest.Map(manifest.Map(entry, "fieldsV1"), trail...))
			dropFields(entry, append(drift.Trail{"fieldsV1"}, trail...))
		}
	}
	others = slices.DeleteFunc(others, func(entry manifest.Fields) bool { return entry["fieldsV1"] == nil })
	return replaceEntries(object, append(others, ours))
}

func addFields(into, from manifest.Fields) {
	for element := range from {
		addFields(manifest.EnsureMap(into, element), manifest.Map(from, element))
	}
}

// dropFields also drops each parent that it empties, since an empty map in a field set owns the whole value.
func dropFields(set manifest.Fields, trail drift.Trail) {
	below := manifest.Map(set, trail[0])
	if len(trail) > 1 && len(below) == 0 {
		return
	}
	if len(trail) > 1 {
		dropFields(below, trail[1:])
	}
	if len(trail) == 1 || len(below) == 0 {
		delete(set, trail[0])
	}
}

// Preview returns a live object as a patch from Inherit or Claim would leave it.
func Preview(object manifest.Fields, patch []byte) (manifest.Fields, error) {
	if patch == nil {
		return object, nil
	}
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, fmt.Errorf("decoding a patch of managedFields: %w", err)
	}
	data, _ := json.Marshal(object) // What was decoded from JSON encodes.
	if data, err = operations.Apply(data); err != nil {
		return nil, fmt.Errorf("patching managedFields: %w", err)
	}
	return manifest.Parse(data)
}
