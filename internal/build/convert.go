package build

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/build/apiconvert"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// convert rewrites the documents whose API version the cluster no longer serves. It returns those that can go on.
func (d *draft) convert(documents []manifest.Document, c Cluster, redact func(string) string) []manifest.Document {
	var conversions, differences findings
	kept := make([]manifest.Document, 0, len(documents))
	for _, document := range documents {
		from, id := manifest.KindOf(document.Fields), manifest.IDOf(document.Fields)
		result, err := apiconvert.Convert(document.Fields, servedBy(c))
		if err != nil {
			d.failAt(document, invalidf("%s %s", id, redact(err.Error())))
			continue
		}
		kept = append(kept, document)
		if result.Converted {
			conversions.add(fmt.Sprintf("converted from %s, which the cluster does not serve, to %s",
				from.GroupVersion(), manifest.KindOf(document.Fields).GroupVersion()), id)
		}
		for _, difference := range result.Differences {
			differences.add("after conversion, "+redact(difference), id)
		}
	}
	d.component.Conversions = slices.Concat(d.component.Conversions, conversions.lines(), differences.lines())
	return kept
}

func servedBy(c Cluster) func(schema.GroupVersionKind) bool {
	return func(gvk schema.GroupVersionKind) bool { return c.Kind(gvk.GroupKind()).Serves(gvk.Version) }
}

// findings says each thing once, however many objects it is true of: an old release may have dozens of CRDs.
type findings struct {
	texts   []string
	objects map[string][]string
}

func (f *findings) add(text string, id manifest.ID) {
	if f.objects == nil {
		f.objects = map[string][]string{}
	}
	if f.objects[text] == nil {
		f.texts = append(f.texts, text)
	}
	f.objects[text] = append(f.objects[text], id.String())
}

func (f *findings) lines() []string {
	lines := make([]string, len(f.texts))
	for i, text := range f.texts {
		lines[i] = fault.Few(f.objects[text], 3, ", ") + ": " + text
	}
	return lines
}
