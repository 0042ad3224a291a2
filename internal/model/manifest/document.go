package manifest

import (
	"fmt"
	"regexp"
)

// Origin is where an object is written.
type Origin struct {
	File string `json:"file,omitempty"`
	// Line is the first line of the object's document, counted from 1. In a chart, of the template's output.
	Line int `json:"line,omitempty"`
}

func (o Origin) String() string { return fmt.Sprintf("%s line %d", o.File, o.Line) }

// Fields is a decoded Kubernetes object, or a part of one: JSON values, with whole numbers as int64.
type Fields = map[string]any

// Document is one object as its author wrote it. It has an apiVersion, a kind and a name.
type Document struct {
	Origin Origin
	Fields Fields
}

var crdsDir = regexp.MustCompile(`^[^/]+(/charts/[^/]+)*/crds/`)

// InCRDsDir reports whether an object of a chart comes from its crds/, or a sub-chart's. Helm installs those before
// any hook, ignores their hook annotations, and leaves them out of the release's manifest.
func (o Origin) InCRDsDir() bool { return crdsDir.MatchString(o.File) }
