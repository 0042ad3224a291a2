package keep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// reader finds the old texts of fields, and reads each object once.
type reader struct {
	// sources are asked in order.
	sources []Source
	read    texts
	// renamed has the keys that stand in for those with no old text.
	renamed map[address]field
}

func newReader(sources ...Source) *reader {
	return &reader{sources: slices.DeleteFunc(sources, func(s Source) bool { return s == nil }), read: texts{}}
}

// text returns nothing for a field that is missing or empty in every source, under its former name too.
func (r *reader) text(f field) (string, error) {
	text, err := r.ownText(f)
	former, found := r.renamed[f.address()]
	if err != nil || text != "" || !found {
		return text, err
	}
	text, err = r.ownText(former)
	return cmp.Or(text, former.text), err
}

func (r *reader) ownText(f field) (string, error) {
	if r.read[f.object] != nil {
		return r.read.of(f), nil
	}
	found := map[string]string{}
	for _, source := range r.sources {
		object, err := source(f.apiVersion, f.object)
		if err != nil {
			return "", err
		}
		for _, old := range fieldsOf(f.object, object) {
			if found[old.path] == "" {
				found[old.path] = old.text
			}
		}
	}
	r.read[f.object] = found
	return found[f.path], nil
}

// steadyLookup shows every render the same Secrets. It hides those that get new values, since a chart that finds
// its Secret generates nothing. Their other keys are kept as those of any chart are.
func steadyLookup(lookup render.Lookup, targets []Target) render.Lookup {
	if lookup == nil {
		return nil
	}
	answers := map[render.Query][]byte{}
	for _, t := range targets {
		id := t.Secret
		answers[render.Query{APIVersion: "v1", Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}] = nil
	}
	return func(ctx context.Context, query render.Query) ([]byte, error) {
		if answer, known := answers[query]; known {
			return answer, nil
		}
		answer, err := lookup(ctx, query)
		if err == nil && query.Kind == manifest.Secret.Kind {
			answers[query] = answer
		}
		return answer, err
	}
}

// isChartFault tells a chart that does not render from a render that could not be finished.
func isChartFault(err error) bool {
	f, ok := errors.AsType[*fault.Fault](err)
	return ok && f.Class == fault.Invalid
}
