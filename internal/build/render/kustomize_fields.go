package render

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// role says what kustomize does with a path.
type role int

const (
	// asResources is a file of objects, or a folder with a kustomization.
	asResources role = iota
	// asPlugins is the same for the configurations of plugins.
	asPlugins
	// asYAML is any other YAML or JSON file.
	asYAML
	// asEnv is a file of NAME=value lines.
	asEnv
	// asData is a file that a generator takes byte for byte.
	asData
)

// reference is a path in a kustomization, or in the configuration of a built-in plugin.
type reference struct {
	field, path string
	role        role
	// user is that of the visit which the path leads to.
	user string
	// secret means that the file's content goes into a Secret.
	secret bool
}

// references collects what a kustomization or a plugin's configuration names.
type references struct {
	paths []reference
	// secrets are the literals of Secrets.
	secrets []string
}

// add takes those of paths that are paths: some fields hold either a path or the YAML itself.
func (r *references) add(field string, as role, paths ...string) {
	for _, path := range paths {
		if path != "" && (as != asYAML || !isInline(path)) {
			r.paths = append(r.paths, reference{field: field, path: path, role: as})
		}
	}
}

func isInline(text string) bool {
	return strings.Contains(text, "\n") || strings.HasPrefix(strings.TrimSpace(text), "{")
}

func (r *references) addSources(field string, sources types.KvPairSources, secret bool) {
	first := len(r.paths)
	for _, file := range sources.FileSources {
		if _, path, hasKey := strings.Cut(file, "="); hasKey {
			file = path
		}
		r.add(field+".files", asData, file)
	}
	r.add(field+".envs", asEnv, sources.EnvSources...)
	r.add(field+".env", asEnv, sources.EnvSource)
	if secret {
		r.secrets = append(r.secrets, sources.LiteralSources...)
		for i := first; i < len(r.paths); i++ {
			r.paths[i].secret = true
		}
	}
}

func (r *references) addVisits(field string, as role, user string, paths []string) {
	for _, path := range paths {
		r.paths = append(r.paths, reference{field: field, path: path, role: as, user: user})
	}
}

// referencesOf lists every path in the kustomization of a visited folder.
func referencesOf(k *types.Kustomization, v visit) (r references) {
	r.addVisits("resources", v.role, v.user, k.Resources)
	r.addVisits("bases", v.role, v.user, k.Bases) //nolint:staticcheck // kustomize still reads it
	r.addVisits("components", v.role, v.user, k.Components)
	r.addVisits("generators", asPlugins, v.name, k.Generators)
	r.addVisits("transformers", asPlugins, v.name, k.Transformers)
	r.addVisits("validators", asPlugins, v.name, k.Validators)
	r.add("crds", asYAML, k.Crds...)
	r.add("configurations", asYAML, k.Configurations...)
	r.add("openapi.path", asYAML, k.OpenAPI["path"])
	for _, patch := range k.Patches {
		r.add("patches", asYAML, patch.Path)
	}
	for _, patch := range k.PatchesJson6902 { //nolint:staticcheck // kustomize still reads it
		r.add("patchesJson6902", asYAML, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // kustomize still reads it
		r.add("patchesStrategicMerge", asYAML, string(patch))
	}
	for _, replacement := range k.Replacements {
		r.add("replacements", asYAML, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		r.addSources("configMapGenerator", generator.KvPairSources, false)
	}
	for _, generator := range k.SecretGenerator {
		r.addSources("secretGenerator", generator.KvPairSources, true)
	}
	return r
}

// pluginReferences lists every path in the configuration of a built-in plugin.
func pluginReferences(config manifest.Fields) (r references) {
	// Decoding matches names as the plugins do, whatever their case. They refuse a field of another type themselves.
	var fields struct {
		types.KvPairSources
		Path, TargetFilePath string
		Paths                []string
		Replacements         []struct{ Path string }
	}
	data, _ := json.Marshal(config)
	_ = json.Unmarshal(data, &fields)
	kind := manifest.Text(config, "kind")
	r.add(kind, asYAML, slices.Concat(fields.Paths, []string{fields.Path, fields.TargetFilePath})...)
	for _, replacement := range fields.Replacements {
		r.add(kind, asYAML, replacement.Path)
	}
	r.addSources(kind, fields.KvPairSources, kind == "SecretGenerator")
	return r
}
