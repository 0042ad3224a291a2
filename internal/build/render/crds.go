package render

import (
	"bytes"
	"path/filepath"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// KnownCRDs are the objects that came of a chart's crds/ before, with that render's Output.CRDsDigest.
type KnownCRDs struct {
	Digest  string
	Objects []*manifest.Object
}

// crdsDir is what the rest of a render needs to know of a chart's crds/.
type crdsDir struct {
	// Count is how many of the first documents are its own.
	Count  int
	Usage  manifest.Usage
	APIs   []string
	Digest string
}

// dir stands for the objects, with no documents.
func (k KnownCRDs) dir(skipped []string) *crdsDir {
	own := ownAPIs{skipped: skipped}
	for _, object := range k.Objects {
		own.add(object.ID.Name, object.Definition)
	}
	return &crdsDir{Digest: k.Digest, APIs: own.apis}
}

// readCRDs begins a product with a chart's crds/, unless the parent has them.
func (j *job) readCRDs(files []source.File, out *product) []*fault.Fault {
	sum := sync.OnceValue(func() string { return digestOfFiles(files) })
	if j.CRDs != nil && (j.Repeats || j.CRDs.Digest == sum()) {
		out.CRDs, out.Usage = j.CRDs, j.CRDs.Usage
		return nil
	}
	faults := out.decodeFiles(manifest.Decoder{Usage: &out.Usage}, files)
	out.CRDs = &crdsDir{
		Count: len(out.documents), Usage: out.Usage, APIs: apisOf(out.documents, j.Capabilities.ForeignCRDs),
	}
	// What becomes of any other document depends on the cluster.
	isOther := func(document manifest.Document) bool {
		return manifest.KindOf(document.Fields) != manifest.CRD.WithVersion("v1")
	}
	if len(out.documents) > 0 && !slices.ContainsFunc(out.documents, isOther) {
		out.CRDs.Digest = sum()
	}
	return faults
}

func digestOfFiles(files []source.File) string {
	var parts []string
	for _, file := range files {
		parts = append(parts, file.Name, digest.Of(string(file.Data)))
	}
	return digest.Of(parts...)
}

// crdFiles returns the crds/ of a chart and then those of its sub-charts, as Helm installs them. A sub-chart under two
// aliases gives its files once.
func crdFiles(c *chart.Chart) (files []source.File) {
	for _, crd := range c.CRDObjects() {
		if !slices.ContainsFunc(files, func(file source.File) bool { return bytes.Equal(file.Data, crd.File.Data) }) {
			files = append(files, source.File{Name: filepath.ToSlash(crd.Filename), Data: crd.File.Data})
		}
	}
	return files
}

// ownAPIs collects the APIs of the first copy of each CRD that is not among the skipped.
type ownAPIs struct{ skipped, apis []string }

func (o *ownAPIs) add(name string, definition *manifest.Definition) {
	if !slices.Contains(o.skipped, name) {
		o.skipped, o.apis = append(slices.Clip(o.skipped), name), append(o.apis, definition.APIs()...)
	}
}

func apisOf(documents []manifest.Document, skipped []string) []string {
	own := ownAPIs{skipped: skipped}
	for _, document := range documents {
		id := manifest.IDOf(document.Fields)
		if !id.Is(manifest.CRD) {
			continue
		}
		definition := manifest.DefinitionOf(document.Fields)
		only := manifest.Text(document.Fields, "spec", "version") // A v1beta1 CRD need not list its versions.
		if only != "" && len(definition.Versions) == 0 {
			definition.Served = []string{only}
		}
		own.add(id.Name, definition)
	}
	return own.apis
}
