package build

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/build/substitute"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// valuesReader settles all of a render's inputs but the source.
type valuesReader struct {
	spec       *v1alpha1.PlatformBundleSpec
	references *references
	// variables is read once, when the first component that substitutes asks for it.
	variables     variables
	variablesOnce sync.Once
}

// read returns, beside an error, the inputs as far as it came.
func (r *valuesReader) read(ctx context.Context, spec *v1alpha1.Component, past *past) (in inputs, err error) {
	in.spec = spec
	if spec.Substitute {
		r.variablesOnce.Do(func() { r.variables = readVariables(ctx, r.spec, r.references) })
		filler := substitute.NewFiller(r.variables.byName)
		in.substitution = &substitution{variables: &r.variables, filler: filler, stored: past.renders()}
		if r.variables.err != nil {
			return in, r.variables.err
		}
	}
	if in.patches, err = preparePatches(spec.Patches, in.substitution); err != nil {
		return in, err
	}
	values, err := r.merge(ctx, &in)
	in.values = values
	return in, err
}

// readAt returns a Provenance.ReadAt.
func (r *valuesReader) readAt(in *inputs) string {
	var parts []string
	if in.substitution != nil {
		parts = append(parts, digestOf(r.spec.Vars))
	}
	versions := r.references.versions()
	for _, id := range in.valueSources() {
		parts = append(parts, versions[id])
	}
	return digest.Of(parts...)
}

func (r *valuesReader) merge(ctx context.Context, in *inputs) ([]byte, error) {
	spec := in.spec
	var files []render.ValuesFile
	for _, ref := range spec.ValuesFrom {
		id := valuesID(ref)
		keys, err := r.references.read(ctx, id)
		if err != nil {
			return nil, err
		}
		data, found := keys[ref.GetKey()]
		switch {
		case found:
			file := render.ValuesFile{
				Name: fmt.Sprintf("%s key %s", id, ref.GetKey()), Data: data,
				Secret: id.Is(manifest.Secret), TargetPath: ref.TargetPath,
			}
			in.secretFiles = append(in.secretFiles, r.references.conceal(file))
			files = append(files, file)
		case ref.Optional:
		case keys == nil:
			return nil, missingf("valuesFrom %s does not exist: create it, or mark it optional", id)
		default:
			return nil, missingf("valuesFrom %s has no key %s: add the key, or mark it optional", id, ref.GetKey())
		}
	}
	if spec.Values != nil && len(spec.Values.Raw) > 0 {
		files = append(files, render.ValuesFile{Name: "values", Data: spec.Values.Raw})
	}
	if len(files) == 0 {
		return nil, nil
	}
	if in.substitution != nil {
		for i := range files {
			files[i].Fill = r.fill(in.substitution.filler, files[i])
		}
	}
	return render.MergeValues(files)
}

func (r *valuesReader) fill(filler *substitute.Filler, file render.ValuesFile) func(manifest.Fields) manifest.Fields {
	return func(values manifest.Fields) manifest.Fields {
		values = filler.Values(file.Name, file.Secret, values)
		if file.Secret {
			r.references.remember(slices.Collect(manifest.Texts(values)))
		}
		return values
	}
}

func valuesID(ref v1alpha1.ValuesReference) manifest.ID {
	return manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
}
