package render

import (
	"path"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// Files are skipped by a list of what is certainly no manifest, so that one with an odd name is never left out.
var (
	foreignExtensions = []string{
		".adoc", ".conf", ".crt", ".css", ".env", ".gif", ".gitignore", ".go", ".helmignore", ".html", ".ini", ".jpeg",
		".jpg", ".js", ".markdown", ".md", ".pdf", ".pem", ".png", ".properties", ".py", ".rst", ".sh", ".svg", ".toml",
		".txt", ".xml",
	}
	foreignNames = []string{"changelog", "dockerfile", "license", "makefile", "notice", "owners", "readme"}
)

// readManifests fills out from files of plain YAML or JSON.
func readManifests(files []source.File, out *product) error {
	var skipped []string
	reader := manifestReader{out: out}
	for _, file := range files {
		if len(files) > 1 && isForeign(file.Name) {
			skipped = append(skipped, file.Name)
		} else if !reader.read(manifest.Origin{File: file.Name, Line: 1}, file.Data) {
			break
		}
	}
	out.warn("skipped files that are not manifests", skipped)
	return reader.finish()
}

// manifestReader collects the objects of a source that is no chart.
type manifestReader struct {
	out          *product
	skippedHooks []string
	faults       []*fault.Fault
}

// read takes the objects of a file, or of a part of one. It reports whether the limits leave room for more.
func (r *manifestReader) read(start manifest.Origin, data []byte) bool {
	var kustomizes, untyped bool
	decoder := manifest.Decoder{Usage: &r.out.Usage, Skip: func(document manifest.Document) bool {
		apiVersion, _ := document.Fields["apiVersion"].(string)
		kustomizes = kustomizes || strings.HasPrefix(apiVersion, source.KustomizeGroup)
		untyped = untyped || apiVersion == ""
		skip := HookOf(document.Fields).skippedOutsideCharts()
		if skip {
			r.skippedHooks = append(r.skippedHooks, describe(document))
			r.out.skipHook(document)
		}
		return skip
	}}
	documents, err := decoder.DecodeAt(start, data)
	// A kustomization may leave out its type, and is then known by its file's name.
	if kustomizes || untyped && source.HasKustomizationName(start.File) {
		err = fault.Invalidf(v1alpha1.ReasonSourceInvalid, "%s is a kustomization among manifests; "+
			"to have it built, name it kustomization.yaml and have the source, or its path, start at its folder",
			start.File)
	}
	if err != nil {
		r.faults = append(r.faults, fault.From(err))
	}
	r.out.documents = append(r.out.documents, documents...)
	return r.out.Usage.Excess() == ""
}

func (r *manifestReader) finish() error {
	if len(r.faults) > 0 {
		return fault.Join(r.faults)
	}
	r.out.warn("skipped Helm test, delete and rollback hooks", r.skippedHooks)
	return nil
}

func isForeign(name string) bool {
	name = strings.ToLower(path.Base(name))
	return slices.Contains(foreignExtensions, path.Ext(name)) || slices.Contains(foreignNames, name)
}

// namesShown is how many items a message lists before it counts the rest.
const namesShown = 3

// warn adds one warning about items, if there are any.
func (p *product) warn(what string, items []string) {
	if len(items) > 0 {
		p.Warnings = append(p.Warnings, what+": "+fault.Clip(fault.Few(items, namesShown, ", "), 1<<10))
	}
}
