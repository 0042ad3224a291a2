package build

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/build/substitute"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// variables are a bundle's vars laid over its varsFrom.
type variables struct {
	byName substitute.Variables
	// sources are the objects of varsFrom, and partial means that an optional one does not exist.
	sources []manifest.ID
	partial bool
	secrets []string
	// err is the first object that could not be read.
	err error
}

func (r *run) readVariables(ctx context.Context) variables {
	v := variables{byName: substitute.Variables{}}
	for _, ref := range r.Spec.VarsFrom {
		id := manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
		v.sources = append(v.sources, id)
		keys, err := r.references.read(ctx, id)
		v.partial = v.partial || keys == nil
		if err == nil && keys == nil && !ref.Optional {
			err = missingf("varsFrom %s does not exist: create it, or mark it optional", id)
		}
		if v.err == nil {
			v.err = err
		}
		for name, value := range keys {
			variable := substitute.Variable{Value: string(value), Secret: id.Is(manifest.Secret)}
			v.byName[name] = variable
			if variable.Secret {
				v.secrets = append(v.secrets, variable.Value)
			}
		}
	}
	for name, value := range r.Spec.Vars {
		v.byName[name] = substitute.Variable{Value: value}
	}
	slices.Sort(v.secrets)
	r.references.remember(v.secrets)
	return v
}

// substitution is the part of an item that only a component with substitute has.
type substitution struct {
	*variables
	filler *substitute.Filler
	// stored are the renders that may tell which variables a source's manifests use.
	stored []*release.Component
}

func (r *run) newSubstitution(ctx context.Context, it *item) *substitution {
	r.variablesOnce.Do(func() { r.variables = r.readVariables(ctx) })
	filler := substitute.NewFiller(r.variables.byName)
	return &substitution{variables: &r.variables, filler: filler, stored: r.storedRenders(it)}
}

// Which variables manifests use is known only once they are rendered. So their input is a digest followed by this
// separator and those names, from which a later run can tell with no download whether the render still holds.
const namesSeparator = " uses:"

// input extends the digest of a render's other inputs, in which values and patches are already filled. artifact is nil
// if the source has not been fetched.
func (s *substitution) input(others, content string, artifact *source.Artifact) string {
	if artifact != nil && source.IsChart(artifact.Files) {
		return others
	}
	for _, stored := range s.stored {
		if stored.Content != content {
			continue
		}
		if stored.Version != "" { // A chart.
			return others
		}
		if _, names, found := strings.Cut(stored.Input, namesSeparator); found {
			if input := s.inputUsing(others, strings.Fields(names)); input == stored.Input {
				return input
			}
		}
	}
	return s.inputUsing(others, nil)
}

func (s *substitution) inputUsing(others string, names []string) string {
	parts := []string{others}
	for _, name := range names {
		variable, defined := s.byName[name]
		parts = append(parts, name, strconv.FormatBool(defined), strconv.FormatBool(variable.Secret), variable.Value)
	}
	return digest.Of(parts...) + namesSeparator + strings.Join(names, " ")
}

// unfilled returns what is wrong with the placeholders that have been met so far.
func (it *item) unfilled() error {
	if it.substitution == nil {
		return nil
	}
	return it.substitution.filler.Err()
}

// renderFilled renders a component, and fills its manifests. It reports their problems with those of its values and
// patches. A chart's output is never filled: it is where shell scripts live.
func (r *run) renderFilled(ctx context.Context, it *item, before *earlier) (*render.Output, error) {
	if err := it.unfilled(); err != nil && (it.reused || source.IsChart(it.artifact.Files)) {
		return nil, err
	}
	output, err := r.renderOrAdopt(ctx, it, before)
	if err != nil || it.substitution == nil || output.IsChart {
		return output, err
	}
	var names []string
	output.Documents, names = it.substitution.filler.Documents(output.Documents)
	c := it.component
	c.Input = it.substitution.inputUsing(it.plainInput(c.Content), names)
	c.Given = c.Input
	return output, it.unfilled()
}

// awaitsVariables reports whether an optional object of varsFrom, were it made, might fix the component.
func (it *item) awaitsVariables() bool { return it.unfilled() != nil && it.substitution.partial }

// conceal blanks the values of Secrets out of faults. A filled manifest may hold one in any field that a check quotes.
func (v *variables) conceal(faults []*fault.Fault) {
	for _, f := range faults {
		if f.Reason != v1alpha1.ReasonSubstitutionFailed { // These quote no value.
			f.Message = redact.Of(v.secrets...).Text(f.Message)
		}
	}
}

func (v *variables) concealWarnings(it *item) {
	if it.substitution == nil || it.reused {
		return
	}
	for _, texts := range [][]string{it.component.Warnings, it.component.Conversions} {
		for i, text := range texts {
			texts[i] = redact.Of(v.secrets...).Text(text)
		}
	}
}

// substitutionHints explain the faults that come of expecting variables to be filled before YAML is parsed.
var substitutionHints = []struct{ symptom, hint string }{
	{"did not find expected ',' or", `inside { } or [ ], a placeholder needs quotes: "${name}"`},
	{"must be of type numeric", "a variable is text unless it is written as ${name:int} or ${name:float}"},
	{"must be of type boolean", "a variable is text unless it is written as ${name:bool}"},
}

func (it *item) addSubstitutionHints() {
	if it.substitution == nil {
		return
	}
	for _, f := range it.faults {
		for _, h := range substitutionHints {
			if strings.Contains(f.Message, h.symptom) {
				f.Message += " (" + h.hint + ")"
			}
		}
	}
}

// variablesDigest returns the parts that a spec's variables add to its digest: none, if it has no variables.
func variablesDigest(spec *v1alpha1.PlatformBundleSpec) []string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(spec.Vars)) {
		parts = append(parts, digest.Of("vars", name, spec.Vars[name]))
	}
	for _, ref := range spec.VarsFrom {
		optional := strconv.FormatBool(ref.Optional)
		parts = append(parts, digest.Of("varsFrom", ref.Kind, ref.Namespace, ref.Name, optional))
	}
	return parts
}
