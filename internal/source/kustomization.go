package source

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	// KustomizationFile is the usual name of a kustomization.
	KustomizationFile = "kustomization.yaml"
	// KustomizeGroup starts the apiVersion of a kustomization that gives one.
	KustomizeGroup = "kustomize.config.k8s.io/"
)

var (
	kustomizationNames = []string{KustomizationFile, "kustomization.yml", "kustomization"}
	apiVersionLine     = regexp.MustCompile(`(?m)^apiVersion:[ \t]*["']?([\w.-]+/|v1\b)`)
)

// HasKustomizationName reports whether a path ends in one of the names that kustomize looks for, in any case.
func HasKustomizationName(name string) bool {
	return slices.Contains(kustomizationNames, strings.ToLower(path.Base(name)))
}

// HasKustomization reports whether the folder dir is to be built by kustomize. The root is "" or ".".
func HasKustomization(files []File, dir string) bool {
	dir = path.Clean(dir)
	return slices.ContainsFunc(files, func(f File) bool { return path.Dir(f.Name) == dir && isKustomization(f) })
}

// isKustomization is false for a manifest that merely has the name, as one with Flux's Kustomization may.
func isKustomization(file File) bool {
	if !HasKustomizationName(file.Name) {
		return false
	}
	if group := apiVersionLine.FindSubmatch(file.Data); group != nil {
		return string(group[1]) == KustomizeGroup
	}
	// It may be JSON, or in another encoding. Outside a worker, only what cannot take much memory is parsed.
	if !Harmless(file) {
		return true
	}
	documents, err := manifest.Decode(file.Name, file.Data)
	if err != nil || len(documents) == 0 {
		return true
	}
	return strings.HasPrefix(manifest.Text(documents[0].Fields, "apiVersion"), KustomizeGroup)
}

// Harmless reports whether parsing files cannot take more than a few megabytes: they are small, and have no anchor and
// alias to multiply them.
func Harmless(files ...File) bool {
	room := 64 << 10
	for _, file := range files {
		room -= len(file.Data)
		if room < 0 || bytes.IndexByte(file.Data, '&') >= 0 && bytes.IndexByte(file.Data, '*') >= 0 {
			return false
		}
	}
	return true
}

var componentKind = regexp.MustCompile(`(?m)^kind:[ \t]*["']?Component\b`)

// kustomizationTree returns all that a kustomization may read. Only the links that some kustomization names are
// followed, so those in the rest of a large repository cost nothing.
func (s selection) kustomizationTree() (tree, error) {
	if len(s.omitted) == 0 {
		return s.root, nil
	}
	named := namesInKustomizations(s.root)
	listed, err := s.list("", func(name string) bool { return named[path.Base(name)] })
	if err != nil {
		return nil, err
	}
	for i, file := range listed.files {
		original, copied := listed.copies[file.Name]
		if copied && isKustomization(file) && bytes.Contains(file.Data, []byte("..")) {
			listed.files[i].Data = referral(file, folderOf(strings.TrimPrefix(original, s.wrapper+"/")))
		}
	}
	return listed.files, nil
}

// namesInKustomizations returns every word that could be a step of a path.
func namesInKustomizations(files tree) map[string]bool {
	names := map[string]bool{}
	separates := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`/"'[]{},=`, r) }
	for _, file := range files {
		if HasKustomizationName(file.Name) {
			for word := range strings.FieldsFuncSeq(string(file.Data), separates) {
				names[word] = true
			}
		}
	}
	return names
}

// referral stands in for the kustomization of a linked folder, whose ".." climbs from where the folder really is.
func referral(linked File, realFolder string) []byte {
	relative := strings.Repeat("../", strings.Count(linked.Name, "/")) + realFolder
	if componentKind.Match(linked.Data) {
		return fmt.Appendf(nil, "apiVersion: %sv1alpha1\nkind: Component\ncomponents: [%q]\n", KustomizeGroup, relative)
	}
	return fmt.Appendf(nil, "resources: [%q]\n", relative)
}
