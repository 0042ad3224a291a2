// Package files reads the manifests that the plugin's user has on disk: folders and kustomizations.
package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

var extensions = []string{".yaml", ".yml", ".json"}

// Below lists the YAML and JSON files in a folder and its subfolders, by name. It follows links, and passes over what
// is hidden and over charts, whose templates are no YAML.
func Below(folder string) ([]string, error) { return below(folder, map[string]bool{}) }

func below(folder string, seen map[string]bool) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil || seen[RealPath(folder)] {
		return nil, err
	}
	seen[RealPath(folder)] = true
	isChart := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == source.ChartFile })
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		info, err := os.Stat(name)
		switch {
		case source.IsLitter(entry.Name()), isChart:
		case err == nil && info.IsDir():
			inner, err := below(name, seen)
			if err != nil {
				return nil, err
			}
			names = append(names, inner...)
		case IsManifestName(name):
			names = append(names, name)
		}
	}
	return names, nil
}

// IsManifestName reports whether a file is named as YAML or JSON.
func IsManifestName(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// RealPath returns the one name that all names of a file have in common, as far as it can be found out.
func RealPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return name
}

// Objects decodes a file that was found in a folder, and so may be anything. It leaves out what is not a Kubernetes
// object, such as values, JSON patches and kustomizations. Mistakes count only if the file mentions one of the words.
func Objects(name string, data []byte, words ...string) ([]manifest.Document, error) {
	mentions := func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	decoder := manifest.Decoder{Skip: func(d manifest.Document) bool {
		apiVersion, kind := manifest.Text(d.Fields, "apiVersion"), manifest.Text(d.Fields, "kind")
		named := apiVersion != "" && kind != "" && manifest.IDOf(d.Fields).Name != ""
		return strings.HasPrefix(apiVersion, source.KustomizeGroup) || !named && !mentions(apiVersion+" "+kind)
	}}
	documents, err := decoder.Decode(name, data)
	if err != nil && mentions(string(manifest.CleanText(data))) {
		return nil, err
	}
	return documents, nil
}
