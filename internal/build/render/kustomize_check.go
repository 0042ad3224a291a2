package render

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// pathCheck follows every path from a kustomization before kustomize does. It refuses what would fetch, run a program
// or leave the tree, and tidies the files that will be read.
type pathCheck struct {
	tree *tree
	seen map[visit]bool
	// kustomizations holds the name of each folder's kustomization file, and its content.
	kustomizations map[string]kustomization
	// written lists the objects of each file of resources.
	written map[string][]writtenObject
	secrets secretValues
	objects int
	faults  []*fault.Fault
}

type visit struct {
	name string
	role role
	// user is the folder whose kustomization runs a plugin. The paths in its configuration start there.
	user string
}

type kustomization struct {
	file    string
	content *types.Kustomization
}

type writtenObject struct {
	kind, name string
	line       int
}

func checkPaths(t *tree, dir string) *pathCheck {
	s := &pathCheck{
		tree: t, seen: map[visit]bool{}, kustomizations: map[string]kustomization{},
		written: map[string][]writtenObject{},
	}
	s.folder(visit{name: dir, role: asResources})
	for v := range s.seen {
		if v.role == asData { // Its bytes count, even if it is also read as YAML.
			delete(t.rewritten, v.name)
		}
	}
	return s
}

func (s *pathCheck) refuse(format string, args ...any) {
	s.faults = append(s.faults, fault.Invalidf(v1alpha1.ReasonSourceInvalid, format, args...))
}

// first reports whether a visit is the first of its kind.
func (s *pathCheck) first(v visit) bool {
	seen := s.seen[v]
	s.seen[v] = true
	return !seen
}

const useHelmSource = "which would run helm and is refused; give the chart a component of its own"

// folder checks the kustomization of a folder that has one.
func (s *pathCheck) folder(v visit) {
	if !s.first(v) {
		return
	}
	dir := v.name
	k, known := s.kustomizations[dir]
	if !known {
		k = s.readKustomization(s.tree.folders[dir])
		s.kustomizations[dir] = k
	}
	if k.content == nil {
		return
	}
	if len(k.content.HelmCharts)+len(k.content.HelmChartInflationGenerator) > 0 {
		s.refuse("%s has helmCharts, %s", k.file, useHelmSource)
	}
	s.followAll(k.file, dir, referencesOf(k.content, v))
}

func (s *pathCheck) readKustomization(names []string) kustomization {
	k := kustomization{file: names[0]}
	if len(names) > 1 {
		s.refuse("%s and %s are both kustomizations of one folder; remove one", names[0], names[1])
		return k
	}
	text, documents, ok := s.tidy(k.file, s.tree.files[k.file])
	content := &types.Kustomization{}
	switch {
	case !ok:
	case len(documents) != 1:
		s.refuse("%s has %d documents; write one kustomization in it", k.file, len(documents))
	default:
		if err := content.Unmarshal(text); err != nil { // Its errors name fields and types, and no text.
			s.refuse("%s: %s; correct it", k.file, fault.Clip(strings.ReplaceAll(err.Error(), "json: ", ""), 300))
			break
		}
		s.tree.present(k.file, text)
		k.content = content
	}
	return k
}

func (s *pathCheck) tidy(place string, data []byte) (text []byte, documents []manifest.Parsed, ok bool) {
	text, documents, syntax := manifest.Tidy(data)
	if syntax != nil {
		s.faults = append(s.faults, syntaxFault(place, syntax))
	}
	return text, documents, syntax == nil
}

func syntaxFault(file string, syntax *manifest.SyntaxError) *fault.Fault {
	origin := manifest.Origin{File: file, Line: syntax.Line}
	return fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%s: %s", origin, syntax.Problem)
}

func (s *pathCheck) followAll(file, dir string, found references) {
	for _, literal := range found.secrets {
		s.secrets.addAssignments(literal)
	}
	for _, ref := range found.paths {
		if ref.role == asPlugins && isInline(ref.path) {
			place := file + ", in its " + ref.field
			_, documents, _ := s.tidy(place, []byte(ref.path))
			s.plugins(place, ref.user, documents)
		} else {
			s.follow(file, dir, ref)
		}
	}
}

var (
	// remotePath matches all that kustomize would download or clone: a URL, user@host:path, or a path at GitHub.
	remotePath = regexp.MustCompile(
		`(?i)^(?:[a-z][a-z0-9+.-]*://|https?:|git::|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)
	// privateParts matches the parts of an address that may hold a credential.
	privateParts = regexp.MustCompile(`(?s)(//)[^/]*@|\?.*`)
	drivePath    = regexp.MustCompile(`^[A-Za-z]:`)
)

func shownPath(path string) string { return fault.Clip(privateParts.ReplaceAllString(path, "$1"), 200) }

// follow checks one path of a file, which kustomize resolves against dir.
func (s *pathCheck) follow(file, dir string, ref reference) {
	place := fmt.Sprintf("%s: %s names %q", file, ref.field, shownPath(ref.path))
	slashed := strings.ReplaceAll(ref.path, `\`, "/")
	name := path.Join(dir, ref.path)
	_, isFile := s.tree.files[name]
	switch climbed := path.Join(dir, slashed) + "/"; {
	case remotePath.MatchString(ref.path):
		s.refuse("%s, which is remote and is refused; "+
			"copy it into the source, or give it a component of its own", place)
	case path.IsAbs(slashed), drivePath.MatchString(slashed), strings.HasPrefix(climbed, "../"):
		s.refuse("%s, which is outside the source and is refused; copy it into the source", place)
	case isFile:
		s.file(name, ref)
	case !s.tree.isFolder(name):
		s.refuse("%s, which is not in the source; add it, or correct the path", place)
	case ref.role != asResources && ref.role != asPlugins:
		s.refuse("%s, which is a folder; name a file", place)
	case len(s.tree.folders[name]) == 0:
		s.refuse("%s, which is a folder with no kustomization.yaml; add one, or name its files", place)
	default:
		s.folder(visit{name, ref.role, ref.user})
	}
}

func (s *pathCheck) file(name string, ref reference) {
	data := s.tree.files[name]
	if ref.secret {
		s.secrets.addAssignments(string(manifest.CleanText(data)))
	}
	if !s.first(visit{name, ref.role, ref.user}) {
		return
	}
	if ref.role == asData || ref.role == asEnv {
		impostor := manifest.ImpostorIn(data)
		if impostor == manifest.LFSPointer || impostor != "" && ref.role == asEnv {
			s.refuse("%s is %s; put the file itself in the source", name, impostor)
		}
		if ref.role == asEnv {
			s.tree.rewritten[name] = manifest.CleanText(data)
		}
		return
	}
	text, documents, ok := s.tidy(name, data)
	if !ok {
		return
	}
	s.tree.rewritten[name] = text
	if ref.role == asPlugins {
		s.plugins(name, ref.user, documents)
		return
	}
	for _, document := range documents {
		for _, object := range objectsIn(document.Value) {
			s.note(name, document.Line, object, ref.role)
		}
	}
}

// objectsIn returns a document's object, or the items of a List.
func objectsIn(value any) (objects []manifest.Fields) {
	fields, isMapping := value.(manifest.Fields)
	items, hasItems := fields["items"].([]any)
	if hasItems && strings.HasSuffix(manifest.Text(fields, "kind"), "List") {
		for _, item := range items {
			objects = append(objects, objectsIn(item)...)
		}
	} else if isMapping {
		objects = append(objects, fields)
	}
	return objects
}

func (s *pathCheck) note(file string, line int, object manifest.Fields, as role) {
	kind := manifest.Text(object, "kind")
	if kind == "Secret" {
		s.secrets.addLeaves([]any{object["data"], object["stringData"]})
	}
	if as != asResources {
		return
	}
	s.written[file] = append(s.written[file], writtenObject{kind, manifest.Text(object, "metadata", "name"), line})
	s.objects++
	if s.objects == manifest.MaxObjects+1 {
		s.faults = append(s.faults, syntaxFault(file, &manifest.SyntaxError{
			Line: line, Problem: manifest.Usage{Objects: s.objects}.Excess(),
		}))
	}
}

// plugins checks the configurations of generators, transformers or validators that the kustomization in dir uses.
func (s *pathCheck) plugins(place, dir string, documents []manifest.Parsed) {
	for _, document := range documents {
		for _, config := range objectsIn(document.Value) {
			switch kind := manifest.Text(config, "kind"); {
			case manifest.Text(config, "apiVersion") != "builtin":
				s.refuse("%s configures the plugin %q, which would run a program or a container and is refused; "+
					"use kustomize's built-in plugins, or commit the output of kustomize build",
					place, fault.Clip(kind, 100))
			case kind == "HelmChartInflationGenerator":
				s.refuse("%s configures %s, %s", place, kind, useHelmSource)
			default:
				s.followAll(place, dir, pluginReferences(config))
			}
		}
	}
}
