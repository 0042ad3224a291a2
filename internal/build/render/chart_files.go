package render

import (
	"bytes"
	"regexp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

var (
	// chartYAMLFile matches the files that Helm reads as YAML, in a chart or in an unpacked sub-chart.
	chartYAMLFile = regexp.MustCompile(`^(?:charts/[^/_.][^/]*/)*(?:Chart|values|requirements)\.yaml$`)
	// chartPart matches the other files that Helm cannot load unless they are what their names say.
	chartPart = regexp.MustCompile(`^(?:charts/[^/_.][^/]*/)*(?:charts/[^/_.][^/]*\.tgz|values\.schema\.json)$`)
	// pointerID matches the line that tells one Git LFS pointer from another.
	pointerID = regexp.MustCompile(`oid sha256:\w+`)
)

// chartFiles readies files for Helm's loader. Those that only .Files reaches keep their bytes, as they do in Helm.
func chartFiles(files []source.File, out *product) ([]*loader.BufferedFile, error) {
	buffered := make([]*loader.BufferedFile, len(files))
	var pointers []string
	for i, file := range files {
		data := bytes.TrimPrefix(file.Data, []byte("\uFEFF"))
		switch impostor := manifest.ImpostorIn(data); {
		case chartYAMLFile.MatchString(file.Name):
			var syntax *manifest.SyntaxError
			data, _, syntax = manifest.Tidy(data)
			if syntax != nil {
				return nil, failedf("%s", syntaxFault(file.Name, syntax).Message)
			}
		case impostor != "" && chartPart.MatchString(file.Name):
			return nil, failedf("%s is %s; put the file itself in the source", file.Name, impostor)
		case impostor == manifest.LFSPointer:
			pointers = append(pointers, file.Name)
		}
		buffered[i] = &loader.BufferedFile{Name: file.Name, Data: data}
	}
	out.warn("the chart has Git LFS pointers in place of files", pointers)
	return buffered, nil
}

// refusePointers fails if a template has put a Git LFS pointer into an object, in place of the file that it stands for.
func refusePointers(c *chart.Chart, documents []manifest.Document) error {
	for _, file := range c.Files {
		if manifest.ImpostorIn(file.Data) != manifest.LFSPointer {
			continue
		}
		pointer := redact.Of(string(pointerID.Find(file.Data))) // That finds it quoted and in base64 too.
		for _, document := range documents {
			for text := range manifest.Texts(document.Fields) {
				if len(pointer.Find(text)) > 0 {
					return failedf("%s of chart %s is a Git LFS pointer, and would go into %s; "+
						"put the file itself in the source", file.Name, c.Name(), manifest.IDOf(document.Fields))
				}
			}
		}
	}
	for _, sub := range c.Dependencies() {
		if err := refusePointers(sub, documents); err != nil {
			return err
		}
	}
	return nil
}

// cleanTemplates makes the output of a chart and its sub-charts the same however their text was saved. A line end
// shows in whatever quotes or hashes an included template.
func cleanTemplates(c *chart.Chart) {
	c.Schema = manifest.CleanText(c.Schema)
	for _, template := range c.Templates {
		template.Data = manifest.CleanText(template.Data)
	}
	for _, sub := range c.Dependencies() {
		cleanTemplates(sub)
	}
}
