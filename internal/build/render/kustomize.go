package render

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// kustomize builds the kustomization in dir. It runs in a worker.
func kustomize(files []source.File, dir string, out *product) error {
	s := checkPaths(newTree(files), dir)
	if len(s.faults) > 0 {
		return fault.Join(s.faults)
	}
	root := s.kustomizations[dir]
	built, err := s.build(dir)
	if err != nil {
		return s.explain(dir, err)
	}
	origins := make([]manifest.Origin, built.Size())
	for i, object := range built.Resources() {
		origins[i] = s.originOf(dir, object)
	}
	if !slices.Contains(root.content.BuildMetadata, types.OriginAnnotations) {
		if err := built.RemoveOriginAnnotations(); err != nil {
			return s.explain(dir, err)
		}
	}
	reader := manifestReader{out: out}
	for i, object := range built.Resources() {
		data, err := object.MarshalJSON()
		if err != nil {
			return failedf("%s: the object has a key that is given twice, or is not text; remove or quote it",
				origins[i])
		}
		if !reader.read(origins[i], data) {
			break
		}
	}
	return reader.finish()
}

func (s *pathCheck) build(dir string) (resmap.ResMap, error) {
	// A kustomization's openapi field is stored in a global, which would change how the next one is patched.
	defer openapi.ResetOpenAPI()

	root := s.kustomizations[dir]
	traced := *root.content
	if !slices.Contains(traced.BuildMetadata, types.OriginAnnotations) {
		traced.BuildMetadata = slices.Concat(traced.BuildMetadata, []string{types.OriginAnnotations})
	}
	text, err := json.Marshal(traced)
	if err != nil {
		return nil, err
	}
	s.tree.present(root.file, text)

	options := krusty.MakeDefaultOptions()                // built-in plugins only, and no Helm
	options.LoadRestrictions = types.LoadRestrictionsNone // The tree is the only bound, as in Flux.
	return krusty.MakeKustomizer(options).Run(s.tree, pathOf(dir))
}

// originOf returns where an object was first written, or the file that generates it. Since a name may have gained a
// prefix and a suffix, the line is that of the longest name of its kind that it contains.
func (s *pathCheck) originOf(dir string, object *resource.Resource) manifest.Origin {
	found := manifest.Origin{File: s.kustomizations[dir].file, Line: 1}
	origin, err := object.GetOrigin()
	if err != nil || origin == nil {
		return found // A patch has replaced the annotations.
	}
	found.File = path.Join(dir, filepath.ToSlash(cmp.Or(origin.Path, origin.ConfiguredIn)))
	if k, known := s.kustomizations[path.Dir(found.File)]; known && source.HasKustomizationName(found.File) {
		found.File = k.file
	}
	kind, name, longest := object.GetKind(), object.GetName(), 0
	for _, written := range s.written[found.File] {
		if written.kind == kind && len(written.name) > longest && strings.Contains(name, written.name) {
			found.Line, longest = written.line, len(written.name)
		}
	}
	return found
}

var (
	// innermostFolder matches up to the last folder that kustomize had entered.
	innermostFolder = regexp.MustCompile(`(?s)^.*recursed accumulation of path '([^']*)': `)
	// triedAsFolder matches the error of a file, which kustomize has then also tried as a folder.
	triedAsFolder = regexp.MustCompile(`(?s)^.*accumulation err='(.*)': must build at directory: .*$`)
	// kustomizeNoise matches what says nothing, and quotations of a plugin's configuration, a patch or raw bytes.
	kustomizeNoise = regexp.MustCompile("(?s)^.*accumulation err='.*file does not exist': |" +
		"accumulating (?:resources|components): |" +
		" with config: `.*`" + `|\[patch: "(?:[^"\\]|\\.)*"\]|\[\d+(?: \d+)+\]|` + treeRoot + "/")
	// objectDump matches the start of an object or value that kustomize prints.
	objectDump = regexp.MustCompile("(?s)(?:\n|\\\\n|\\{|map\\[|`).*")
)

// explain reduces kustomize's error to the kustomization and the cause, without the objects that it quotes.
func (s *pathCheck) explain(dir string, err error) error {
	cause := err.Error()
	if match := innermostFolder.FindStringSubmatch(cause); match != nil {
		if _, known := s.kustomizations[nameOf(match[1])]; known {
			dir = nameOf(match[1])
		}
		cause = cause[len(match[0]):]
	}
	cause = kustomizeNoise.ReplaceAllString(triedAsFolder.ReplaceAllString(cause, "$1"), "")
	cause = objectDump.ReplaceAllString(s.secrets.redact(cause), "")
	return failedf("%s: %s; check it with kustomize build", s.kustomizations[dir].file,
		fault.Clip(strings.TrimRight(cause, ` :.,"`), 400))
}

// Unquoted returns an error of kustomize up to where it starts to quote an object, which may be a Secret.
func Unquoted(err error) string {
	cause := kustomizeNoise.ReplaceAllString(triedAsFolder.ReplaceAllString(err.Error(), "$1"), "")
	return strings.TrimRight(objectDump.ReplaceAllString(cause, ""), ` :.,"`)
}
