package customize

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// merge is a strategic merge patch for a built-in kind, and a JSON merge patch for any other.
type merge manifest.Fields

func parseMerge(data []byte) (edit, error) {
	patch, err := manifest.Parse(data)
	return merge(patch), err
}

func (m merge) apply(object manifest.Fields) (manifest.Fields, []string, error) {
	if m["$patch"] == "delete" {
		return nil, nil, nil
	}
	patched, patch := runtime.DeepCopyJSON(object), runtime.DeepCopyJSON(m)
	var warnings []string
	switch goType, err := manifest.NewTyped(manifest.KindOf(object)); {
	case err == nil:
		// The patch would reach only the first of two env entries, which is the one that is dropped later. Entries that
		// cannot be merged are refused then, unless a patch has fixed them.
		warnings, _ = DedupeEnv(patched)
		if patched, err = mergeStrategically(patched, patch, goType); err != nil {
			return nil, nil, err
		}
	case hasDirective(patch):
		return nil, nil, errors.New("directives such as $patch work only inside built-in kinds; " +
			"set a field to null to remove it, or write a JSON patch")
	default:
		mergePlainly(patched, patch)
	}
	restoreIdentity(patched, object)
	return patched, warnings, nil
}

var (
	errMisfit = errors.New("it does not fit the kind's fields; " +
		"check its spelling and which fields are lists, or write a JSON patch")
	missingMergeKey = regexp.MustCompile(`does not contain declared merge key: (\w+)$`)
)

// mergeStrategically rewords the library's errors, which quote the object. The library panics at a null in a list, and
// at a merge key that is no scalar.
func mergeStrategically(object, patch manifest.Fields, goType runtime.Object) (patched manifest.Fields, err error) {
	defer func() {
		if recover() != nil {
			err = errMisfit
		}
	}()
	patched, err = strategicpatch.StrategicMergeMapPatch(object, patch, goType)
	if err == nil {
		return patched, nil
	}
	if match := missingMergeKey.FindStringSubmatch(err.Error()); match != nil {
		return nil, fmt.Errorf("an item of a list has no %s, by which the list is merged; add it", match[1])
	}
	return nil, errMisfit
}

// mergePlainly follows RFC 7386.
func mergePlainly(object, patch manifest.Fields) {
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(object, key)
		case manifest.Fields:
			mergePlainly(manifest.EnsureMap(object, key), value)
		default:
			object[key] = value
		}
	}
}

var directive = regexp.MustCompile(`^\$(patch$|retainKeys$|setElementOrder/|deleteFromPrimitiveList/)`)

func hasDirective(value any) bool {
	switch value := value.(type) {
	case manifest.Fields:
		return slices.ContainsFunc(slices.Collect(maps.Keys(value)), func(key string) bool {
			return directive.MatchString(key) || hasDirective(value[key])
		})
	case []any:
		return slices.ContainsFunc(value, hasDirective)
	}
	return false
}

// restoreIdentity lets a patch carry any name, as those written for kustomize do: only the target selects.
func restoreIdentity(patched, original manifest.Fields) {
	patched["apiVersion"], patched["kind"] = original["apiVersion"], original["kind"]
	metadata := manifest.EnsureMap(patched, "metadata")
	for _, key := range []string{"name", "namespace"} {
		delete(metadata, key)
		if value, found := manifest.Map(original, "metadata")[key]; found {
			metadata[key] = value
		}
	}
}
