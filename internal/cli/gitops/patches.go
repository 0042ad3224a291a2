package gitops

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/keep"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// The API's limits.
const (
	maxPatches    = 64
	maxPatchBytes = 64 << 10
)

func yamlOf(value any) string {
	text, _ := yaml.Marshal(value) // It holds only JSON values.
	return string(text)
}

func deletion(target v1alpha1.Target) v1alpha1.Patch {
	return v1alpha1.Patch{Target: target, Patch: "$patch: delete"}
}

func targetOf(id manifest.ID) v1alpha1.Target {
	return v1alpha1.Target{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

// plainTarget translates a selector of kustomize, unless it has a pattern or selects by annotation.
func plainTarget(selector manifest.Fields) (target v1alpha1.Target, ok bool) {
	names := map[string]*string{
		"group": &target.Group, "kind": &target.Kind, "name": &target.Name, "namespace": &target.Namespace,
	}
	for key, value := range selector {
		switch text, isText := value.(string); {
		case !isText:
			return target, false
		case text == "", text == ".*", key == "version":
		case key == "labelSelector":
			target.LabelSelector = text
		case names[key] == nil, strings.ContainsAny(text, `*+?|()[]{}^$\`):
			return target, false
		default:
			*names[key] = text
		}
	}
	return target, true
}

// plainPatches translates an entry of a kustomization's patches, if it can be said in a component's terms.
func plainPatches(entry manifest.Fields) (patches []v1alpha1.Patch, ok bool) {
	text := manifest.Text(entry, "patch")
	bodies, syntax := manifest.DecodeBounded([]byte(text))
	isOther := func(key string) bool { return key != "patch" && key != "target" }
	if syntax != nil || len(bodies) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(entry)), isOther) {
		return nil, false
	}
	for _, body := range bodies {
		target, ok := plainTarget(manifest.Map(entry, "target"))
		if entry["target"] == nil {
			object, _ := body.Value.(manifest.Fields)
			target = targetOf(manifest.IDOf(object))
			ok = target.Name != ""
		}
		if !ok {
			return nil, false
		}
		if len(bodies) > 1 {
			text = yamlOf(body.Value)
		}
		patches = append(patches, v1alpha1.Patch{Target: target, Patch: text})
	}
	return patches, true
}

// patching is a component's objects, and the patches that have made them so.
type patching struct {
	namespace string
	objects   []manifest.Document
	patches   []v1alpha1.Patch
}

// try adds a patch if it fits the objects, changes one, and writes no data of a Secret.
func (p *patching) try(patch v1alpha1.Patch) bool {
	patched, _, faults := customize.Patch(p.objects, []v1alpha1.Patch{patch}, p.namespace)
	if len(faults) > 0 || reflect.DeepEqual(patched, p.objects) || len(patch.Patch) > maxPatchBytes {
		return false
	}
	for j := 0; j < len(patched) && len(patched) == len(p.objects); j++ {
		if !sameSecretData(p.objects[j].Fields, patched[j].Fields) {
			return false
		}
	}
	p.objects, p.patches = patched, append(p.patches, patch)
	return true
}

func sameSecretData(a, b manifest.Fields) bool {
	return !manifest.IDOf(a).Is(manifest.Secret) || maps.Equal(keep.KeysOf(a), keep.KeysOf(b))
}

// targetFor returns a target that selects one of the objects and no other.
func (p *patching) targetFor(object manifest.Fields) v1alpha1.Target {
	id := manifest.IDOf(object)
	isNamesake := func(d manifest.Document) bool {
		other := manifest.IDOf(d.Fields)
		return other != id && other.Kind == id.Kind && other.Name == id.Name
	}
	if id.Namespace == "" && slices.ContainsFunc(p.objects, isNamesake) {
		id.Namespace = p.namespace
	}
	return targetOf(id)
}

// correct adds the patches that turn one of the objects into wanted, and reports whether they do.
func (p *patching) correct(object, wanted manifest.Fields) bool {
	wanted = runtime.DeepCopyJSON(wanted)
	from, to := manifest.IDOf(object), manifest.IDOf(wanted)
	metadata := manifest.Map(wanted, "metadata")
	metadata["name"] = from.Name
	delete(metadata, "namespace")
	if namespace, given := manifest.Map(object, "metadata")["namespace"]; given {
		metadata["namespace"] = namespace
	}
	target := p.targetFor(object)
	if !reflect.DeepEqual(object, wanted) && !p.tryMerges(target, object, wanted) {
		return false
	}
	var moves []manifest.Fields
	if to.Name != from.Name {
		moves = append(moves, manifest.Fields{"op": "replace", "path": "/metadata/name", "value": to.Name})
	}
	if to.Namespace != "" && to.Namespace != idIn(p.namespace, object).Namespace {
		moves = append(moves, manifest.Fields{"op": "add", "path": "/metadata/namespace", "value": to.Namespace})
	}
	return moves == nil || p.try(v1alpha1.Patch{Target: target, Patch: yamlOf(moves)})
}

// tryMerges adds the most readable patch that gives the wanted object.
func (p *patching) tryMerges(target v1alpha1.Target, object, wanted manifest.Fields) bool {
	var bodies []any
	if goType, err := manifest.NewTyped(manifest.KindOf(object)); err == nil {
		body, err := strategicpatch.CreateTwoWayMergeMapPatch(runtime.DeepCopyJSON(object), wanted, goType)
		if err == nil {
			bodies = append(bodies, withoutOrder(map[string]any(body)), body)
		}
	} else if body, err := jsonpatch.CreateMergePatch(encode(object), encode(wanted)); err == nil {
		bodies = append(bodies, json.RawMessage(body))
	}
	for _, body := range append(bodies, replacements(object, wanted)) {
		patch := v1alpha1.Patch{Target: target, Patch: yamlOf(body)}
		alone := []manifest.Document{{Fields: object}}
		patched, _, _ := customize.Patch(alone, []v1alpha1.Patch{patch}, p.namespace)
		if len(patched) == 1 && reflect.DeepEqual(patched[0].Fields, wanted) {
			return p.try(patch)
		}
	}
	return false
}

// withoutOrder returns a strategic merge patch without the directives that only repeat the order of a list.
func withoutOrder(value any) any {
	switch value := value.(type) {
	case manifest.Fields:
		plain := manifest.Fields{}
		for key, item := range value {
			if !strings.HasPrefix(key, "$setElementOrder/") {
				plain[key] = withoutOrder(item)
			}
		}
		return plain
	case []any:
		plain := make([]any, len(value))
		for j, item := range value {
			plain[j] = withoutOrder(item)
		}
		return plain
	}
	return value
}

// replacements is the JSON patch that replaces each top-level field that differs.
func replacements(object, wanted manifest.Fields) (operations []manifest.Fields) {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if !reflect.DeepEqual(object[key], wanted[key]) {
			operations = append(operations, manifest.Fields{"op": "add", "path": "/" + key, "value": wanted[key]})
		}
	}
	return operations
}

// counterpart returns the index of the object in wanted that a build has made of object, or -1. The build may have
// moved it to another namespace, and added to its name.
func counterpart(object manifest.Fields, wanted []manifest.Document, changes manifest.Fields) int {
	id := manifest.IDOf(object)
	moved := id
	if namespace := manifest.Text(changes, "namespace"); namespace != "" {
		moved.Namespace = namespace
	}
	renamed := moved
	renamed.Name = manifest.Text(changes, "namePrefix") + id.Name + manifest.Text(changes, "nameSuffix")
	unscoped := renamed
	unscoped.Namespace = id.Namespace
	for _, candidate := range []manifest.ID{renamed, unscoped, moved, id} {
		at := slices.IndexFunc(wanted, func(d manifest.Document) bool { return manifest.IDOf(d.Fields) == candidate })
		if at >= 0 {
			return at
		}
	}
	return -1
}
