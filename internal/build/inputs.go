package build

import (
	"slices"
	"strconv"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// inputs is all that a component is rendered from, the cluster aside.
type inputs struct {
	spec *v1alpha1.Component
	// substitution is nil unless the component sets substitute.
	substitution *substitution
	// patches and values have their placeholders filled.
	patches []v1alpha1.Patch
	values  []byte
	// secretFiles holds those of the values files that came from Secrets.
	secretFiles []manifest.Fields
	// artifact is nil if the source has not been fetched.
	artifact *source.Artifact
	// missing is a reference that does not exist. It is no fault yet, as an earlier phase may make it.
	missing error
	// outdated means that a stored render was passed over, as the APIs that its chart asks about have changed.
	outdated bool
}

// digest identifies the inputs, given the digest of the source's content.
func (in *inputs) digest(content string) string {
	if in.substitution == nil {
		return in.plainDigest(content)
	}
	return in.substitution.input(in.plainDigest(content), content, in.artifact)
}

func (in *inputs) plainDigest(content string) string {
	issues := strconv.FormatBool(in.spec.IssueCertificates)
	return digest.Of(content, string(in.values), releaseName(in.spec), issues, digestOf(in.patches))
}

// gave reports whether a stored render, which may be nil, was made from these values.
func (in *inputs) gave(stored *release.Component) bool {
	return stored != nil && stored.Given == in.digest(stored.Content)
}

// readAny reports whether the source, values or variables come from one of some ConfigMaps and Secrets.
func (in *inputs) readAny(objects map[manifest.ID]bool) bool {
	ids := append(source.References(in.spec.Source), in.valueSources()...)
	return slices.ContainsFunc(ids, func(id manifest.ID) bool { return objects[id] })
}

// valueSources returns the ConfigMaps and Secrets that values and variables come from.
func (in *inputs) valueSources() (ids []manifest.ID) {
	for _, ref := range in.spec.ValuesFrom {
		ids = append(ids, valuesID(ref))
	}
	if in.substitution != nil {
		ids = append(ids, in.substitution.sources...)
	}
	return ids
}

// unfilled returns what is wrong with the placeholders that have been met so far.
func (in *inputs) unfilled() error {
	if in.substitution == nil {
		return nil
	}
	return in.substitution.filler.Err()
}

// awaitVariables reports whether an optional object of varsFrom, were it made, might fix the component.
func (in *inputs) awaitVariables() bool { return in.unfilled() != nil && in.substitution.partial }

func (in *inputs) forRender(revision int32, capabilities render.Capabilities) render.Input {
	return render.Input{
		Files: in.artifact.Files, Dir: in.artifact.Dir, Values: in.values, Capabilities: capabilities,
		Release: render.Release{
			Name: in.spec.GetReleaseName(), Namespace: in.spec.GetNamespace(),
			Revision: int(revision), IsUpgrade: revision > 1,
		},
	}
}
