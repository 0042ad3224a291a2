package gitops

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// fetchTime bounds the wait for one source. An import goes on without those that cannot be reached from here.
const fetchTime = time.Minute

// tree is the files of a source, by name.
type tree map[string][]byte

func treeOf(files []source.File) tree {
	t := tree{}
	for _, file := range files {
		t[file.Name] = file.Data
	}
	return t
}

func (t tree) files() (files []source.File) {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		files = append(files, source.File{Name: name, Data: t[name]})
	}
	return files
}

// below returns the names of the files in a folder and its subfolders, or the name of a file itself.
func (t tree) below(folder string) (names []string) {
	for name := range t {
		if liesIn(name, folder) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func liesIn(name, folder string) bool {
	return folder == "" || name == folder || strings.HasPrefix(name, folder+"/")
}

// cleanPath writes a path as a source has it: with no dots or slashes around it, and empty for the root.
func cleanPath(name string) string { return path.Clean("/" + name)[1:] }

var kustomizationNames = []string{source.KustomizationFile, "kustomization.yml", "Kustomization"}

// kustomization returns the name of a folder's kustomization, or "".
func (t tree) kustomization(folder string) string {
	for _, base := range kustomizationNames {
		name := path.Join(folder, base)
		if data, ok := t[name]; ok && source.HasKustomization([]source.File{{Name: name, Data: data}}, folder) {
			return name
		}
	}
	return ""
}

// isInChart reports whether a file belongs to a chart below a folder.
func (t tree) isInChart(name, folder string) bool {
	for above := path.Dir(name); above != "." && above != folder; above = path.Dir(above) {
		if t[path.Join(above, source.ChartFile)] != nil {
			return true
		}
	}
	return false
}

func (t tree) mapping(name string) manifest.Fields {
	mappings, _ := manifest.DecodeMappings(t[name]) // The build reports what is wrong with it.
	if len(mappings) == 0 {
		return nil
	}
	return mappings[0]
}

var remoteResource = regexp.MustCompile(`^(?:[a-z][a-z0-9+.-]*://|git::|git@|github\.com[/:])`)

// dropRemotes takes remote resources out of a kustomization and those that it names, and returns them.
func (t tree) dropRemotes(folder string, seen map[string]bool) (remotes []string) {
	name := t.kustomization(folder)
	content := t.mapping(name)
	if content == nil || seen[name] {
		return nil
	}
	seen[name] = true
	var own []string
	for _, key := range []string{"resources", "bases", "components"} {
		list := manifest.Get[[]any](content, key)
		for _, item := range slices.Clone(list) {
			if entry := fmt.Sprint(item); remoteResource.MatchString(entry) {
				list = slices.DeleteFunc(list, func(other any) bool { return other == item })
				address, _ := withoutPassword(entry)
				own, content[key] = append(own, address), list
			} else {
				remotes = append(remotes, t.dropRemotes(cleanPath(path.Join(folder, entry)), seen)...)
			}
		}
	}
	if len(own) > 0 {
		// Without a list, the kustomization may count as empty.
		content["resources"] = append([]any{}, manifest.Get[[]any](content, "resources")...)
		t[name] = encode(content)
	}
	return append(remotes, own...)
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It holds only JSON values.
	return data
}

// resolve looks a source up, with the credentials that the cluster or the files have.
func (i *importer) resolve(ctx context.Context, s v1alpha1.Source) (*source.Resolution, error) {
	s.Verify = nil
	if i.Pipeline.Fetcher.Checkouts().Of(s) != "" {
		s.SecretRef = nil
	}
	read := func(_ context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
		id := manifest.NewID(manifest.Secret, ref.Namespace, ref.Name)
		if keys := i.data(id); keys != nil {
			return keys, nil
		}
		return nil, fmt.Errorf("its credentials, %s, are not at hand", id)
	}
	return i.sources.Resolve(ctx, source.Request{Source: s, Bundle: []v1alpha1.Source{s}, Secret: read})
}

// fetch returns what a component with the source would render.
func (i *importer) fetch(s v1alpha1.Source) (*source.Artifact, error) {
	ctx, cancel := context.WithTimeout(i.ctx, fetchTime)
	defer cancel()
	resolved, err := i.resolve(ctx, s)
	if err != nil {
		return nil, err
	}
	return resolved.Fetch(ctx)
}

// fetchTree returns all files of a source, whatever its path.
func (i *importer) fetchTree(s v1alpha1.Source) (tree, error) {
	ctx, cancel := context.WithTimeout(i.ctx, fetchTime)
	defer cancel()
	resolved, err := i.resolve(ctx, s)
	if err != nil {
		return nil, err
	}
	files, err := resolved.Files(ctx)
	if err != nil {
		return nil, err
	}
	return treeOf(files), nil
}

func (i *importer) render(input render.Input) ([]manifest.Document, error) {
	output, err := i.Pipeline.Renderer.Render(i.ctx, input)
	return output.Documents, err
}

// kustomize builds a folder with changes to its kustomization, which it need not have.
func (i *importer) kustomize(t tree, folder string, changes manifest.Fields) ([]manifest.Document, error) {
	t = maps.Clone(t)
	name := t.kustomization(folder)
	if content := t.mapping(name); name == "" || content != nil && len(changes) > 0 {
		delete(t, name)
		t[path.Join(folder, source.KustomizationFile)] = encode(edited(content, changes))
	}
	return i.render(render.Input{Files: t.files(), Dir: folder})
}

// edited returns a kustomization as kustomize edit would leave it. An image or a count replaces that of the same name.
func edited(kustomization, changes manifest.Fields) manifest.Fields {
	result := manifest.Fields{"apiVersion": source.KustomizeGroup + "v1beta1", "kind": "Kustomization"}
	maps.Copy(result, kustomization)
	for key, change := range changes {
		switch change := change.(type) {
		case manifest.Fields:
			maps.Copy(manifest.EnsureMap(result, key), change)
		case []any:
			list := manifest.Get[[]any](result, key)
			for _, item := range change {
				list = withEntry(list, item)
			}
			result[key] = list
		default:
			result[key] = change
		}
	}
	return result
}

func withEntry(list []any, item any) []any {
	entry, _ := item.(manifest.Fields)
	for _, other := range list {
		if old, _ := other.(manifest.Fields); entry["name"] != nil && old["name"] == entry["name"] {
			if entry["newTag"] != nil || entry["digest"] != nil {
				delete(old, "newTag")
				delete(old, "digest")
			}
			maps.Copy(old, entry)
			return list
		}
	}
	return append(list, item)
}

// buildEntries builds a folder that has a kustomization, or else one that lists the entries.
func (i *importer) buildEntries(
	n *node, t tree, dir string, entries []string, changes manifest.Fields,
) ([]manifest.Document, error) {
	t, changes = maps.Clone(t), edited(nil, changes)
	last := manifest.Map(changes, everyObject)
	for _, key := range []string{"apiVersion", "kind", everyObject} {
		delete(changes, key)
	}
	var resources []any
	for _, entry := range entries {
		for _, remote := range t.dropRemotes(entry, map[string]bool{}) {
			n.gap("the remote resource %s is left out: give it a component of its own", remote)
		}
		if entry != dir {
			resources = append(resources, "./"+strings.TrimPrefix(entry[len(dir):], "/"))
		}
	}
	if resources != nil {
		changes["resources"] = resources
	}
	objects, err := i.kustomize(t, dir, changes)
	if last != nil {
		objects, _, _ = customize.Patch(objects, []v1alpha1.Patch{{Patch: yamlOf(last)}}, "") // It fits any object.
	}
	return objects, err
}
