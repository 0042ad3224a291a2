package crdmigrate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// StaleManagedFields reports whether an apply failed because the object's managedFields name a version that its CRD
// no longer has.
func StaleManagedFields(err error) bool {
	return err != nil && strings.Contains(err.Error(), "request to convert CR to an invalid group/version")
}

// RepairManagedFields moves an object's managedFields entries that name none of versions, which are all those of its
// CRD, to the version of ref. It loses no concurrent write, and writes nothing if the object is sound or gone.
func RepairManagedFields(ctx context.Context, c *kube.Cluster, ref kube.Ref, versions []string) error {
	object, err := c.Fetch(ctx, ref)
	if err == nil {
		err = rewriter{cluster: c, versions: versions, heir: ref.Resource.GroupVersion()}.rewrite(ctx, ref, object)
	}
	if err != nil && !deleted(err, ref) {
		return fmt.Errorf("repairing managedFields: %w", err)
	}
	return nil
}

func managedFields(object manifest.Fields) []manifest.Fields {
	return manifest.Maps(object, "metadata", "managedFields")
}

// repaired returns managedFields in which heir has taken the place of whatever is not among versions, and the
// migration owns nothing. It returns nil if they are so already. A field that heir has under another path loses its
// owner: only the webhook knows where it went.
func repaired(entries []manifest.Fields, versions []string, heir schema.GroupVersion) []manifest.Fields {
	var result []manifest.Fields
	changed := false
	for _, entry := range entries {
		if manifest.Text(entry, "manager") == fieldManager {
			changed = true
			continue
		}
		entry = maps.Clone(entry)
		if version := manifest.KindOf(entry).Version; version != heir.Version && !slices.Contains(versions, version) {
			entry["apiVersion"], changed = heir.String(), true
		}
		result = addEntry(result, entry)
	}
	switch {
	case !changed:
		return nil
	case len(result) == 0:
		return []manifest.Fields{{}} // The server's way to say none.
	}
	return result
}

// addEntry merges entries that have come to have the same identity. The server would keep only the last.
func addEntry(entries []manifest.Fields, entry manifest.Fields) []manifest.Fields {
	identity := func(e manifest.Fields) [4]string {
		return [...]string{
			manifest.Text(e, "manager"), manifest.Text(e, "operation"),
			manifest.Text(e, "apiVersion"), manifest.Text(e, "subresource"),
		}
	}
	i := slices.IndexFunc(entries, func(e manifest.Fields) bool { return identity(e) == identity(entry) })
	if i < 0 {
		return append(entries, entry)
	}
	entries[i]["fieldsV1"] = union(manifest.Map(entries[i], "fieldsV1"), manifest.Map(entry, "fieldsV1"))
	if later := manifest.Text(entry, "time"); later > manifest.Text(entries[i], "time") {
		entries[i]["time"] = later
	}
	return entries
}

// union joins two field sets. In their encoding a member with no children is {}, and one with children has the key ".".
func union(a, b manifest.Fields) manifest.Fields {
	joined := manifest.Fields{}
	maps.Copy(joined, a)
	for key := range b {
		ours, theirs := manifest.Map(a, key), manifest.Map(b, key)
		if ours == nil {
			joined[key] = theirs
			continue
		}
		child := union(ours, theirs)
		if (len(ours) == 0) != (len(theirs) == 0) {
			child["."] = manifest.Fields{}
		}
		joined[key] = child
	}
	return joined
}
