package source

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strings"
)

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
