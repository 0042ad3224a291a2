package build

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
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

func readVariables(ctx context.Context, spec *v1alpha1.PlatformBundleSpec, references *references) variables {
	v := variables{byName: substitute.Variables{}}
	for _, ref := range spec.VarsFrom {
		id := manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
		v.sources = append(v.sources, id)
		keys, err := references.read(ctx, id)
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
	for name, value := range spec.Vars {
		v.byName[name] = substitute.Variable{Value: value}
	}
	slices.Sort(v.secrets)
	references.remember(v.secrets)
	return v
}

// substitution is the part of the inputs that only a component with substitute has.
type substitution struct {
	*variables
	filler *substitute.Filler
	// stored are the renders that may tell which variables a source's manifests use.
	stored []*release.Component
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

// conceal blanks the values of Secrets out of faults. A filled manifest may hold one in any field that a check quotes.
func (v *variables) conceal(faults []*fault.Fault) {
	for _, f := range faults {
		if f.Reason != v1alpha1.ReasonSubstitutionFailed { // These quote no value.
			f.Message = redact.Of(v.secrets...).Text(f.Message)
		}
	}
}

func (v *variables) concealWarnings(d *draft) {
	if d.reused {
		return
	}
	for _, texts := range [][]string{d.component.Warnings, d.component.Conversions} {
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

func addSubstitutionHints(faults []*fault.Fault) {
	for _, f := range faults {
		for _, h := range substitutionHints {
			if strings.Contains(f.Message, h.symptom) {
				f.Message += " (" + h.hint + ")"
			}
		}
	}
}
