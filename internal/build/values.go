package build

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// input is the digest of all that a render depends on, given the digest of the source's content.
func (it *item) input(content string) string {
	if it.substitution == nil {
		return it.plainInput(content)
	}
	return it.substitution.input(it.plainInput(content), content, it.artifact)
}

func (it *item) plainInput(content string) string {
	issues := strconv.FormatBool(it.spec.IssueCertificates)
	return digest.Of(content, string(it.values), it.component.Release, issues, digestOf(it.spec.Patches))
}

// gatherValues settles all of a render's inputs but the source.
func (r *run) gatherValues(ctx context.Context, it *item) (err error) {
	if it.spec.Substitute {
		it.substitution = r.newSubstitution(ctx, it)
		if r.variables.err != nil {
			return r.variables.err
		}
	}
	if err = it.preparePatches(); err != nil {
		return err
	}
	it.values, err = r.values(ctx, it)
	return err
}

func (r *run) values(ctx context.Context, it *item) ([]byte, error) {
	spec := it.spec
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
			it.secretFiles = append(it.secretFiles, r.references.conceal(file))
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
	if it.substitution != nil {
		for i := range files {
			files[i].Fill = r.valuesFiller(it, files[i])
		}
	}
	return render.MergeValues(files)
}

func (r *run) valuesFiller(it *item, file render.ValuesFile) func(manifest.Fields) manifest.Fields {
	return func(values manifest.Fields) manifest.Fields {
		values = it.substitution.filler.Values(file.Name, file.Secret, values)
		if file.Secret {
			r.references.remember(slices.Collect(manifest.Texts(values)))
		}
		return values
	}
}

// valueReferences lists the ConfigMaps and Secrets that the component's values and variables come from.
func (it *item) valueReferences() []manifest.ID {
	var ids []manifest.ID
	for _, ref := range it.spec.ValuesFrom {
		ids = append(ids, valuesID(ref))
	}
	if it.substitution != nil {
		ids = append(ids, it.substitution.sources...)
	}
	return ids
}

func valuesID(ref v1alpha1.ValuesReference) manifest.ID {
	return manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
}
