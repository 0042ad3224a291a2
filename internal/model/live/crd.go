package live

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// WithStatus is Summarize for another state of the same CRD, and does not read its spec, which can be a megabyte.
// It returns nil unless only the status differs. The metadata proves that, as it has the UID and the generation.
func (o *Object) WithStatus(crd manifest.Fields) *Object {
	metadata := manifest.Map(crd, "metadata")
	if o == nil || o.metadataDigest != digestBesideStatus(metadata) {
		return nil
	}
	next, definition := *o, *o.Definition
	definition.Stored = manifest.StoredVersions(crd)
	next.ResourceVersion = manifest.Text(metadata, "resourceVersion")
	next.Health, next.Definition = health.Of(crd), &definition
	return &next
}

// digestBesideStatus leaves out what a write to the status changes.
func digestBesideStatus(metadata manifest.Fields) string {
	rest := maps.Clone(metadata)
	delete(rest, "resourceVersion")
	delete(rest, "managedFields")
	managers := slices.DeleteFunc(manifest.Maps(metadata, "managedFields"), func(entry manifest.Fields) bool {
		return manifest.Text(entry, "subresource") == "status"
	})
	data, _ := json.Marshal(append(managers, rest)) // It was decoded from JSON.
	return digest.Short(data)
}
