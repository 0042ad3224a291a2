package substitute

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// maxGrowth bounds the text that one Filler inserts, as a few bytes of placeholder can stand for a megabyte.
const maxGrowth = 16 << 20

// Variable is the value of one name.
type Variable struct {
	Value string
	// Secret keeps the value out of names and keys, which are shown in status.
	Secret bool
}

// Variables are variables by name.
type Variables map[string]Variable

// Filler fills the placeholders of one component, and gathers what is wrong with them. A string with a problem stays
// as it is. It is not safe for concurrent use.
type Filler struct {
	variables Variables
	room      int
	findings
}

// NewFiller returns a Filler. It never changes variables.
func NewFiller(variables Variables) *Filler {
	return &Filler{variables: variables, room: maxGrowth}
}

// Values fills a file of chart values. If the file is secret, so are the names in its placeholders: what looks like
// one may be part of a password.
func (f *Filler) Values(file string, secret bool, values manifest.Fields) manifest.Fields {
	return (&walk{Filler: f, source: file, secret: secret}).mapping(values)
}

// walk is a Filler on its way through one document. It changes nothing that it is given.
type walk struct {
	*Filler
	source string
	secret bool
	// path holds ".key" and "[index]".
	path []string
	// isShown, if set, tells the paths whose strings may appear in status.
	isShown func(path []string) bool
	// asked, if set, gathers the names that the result depends on.
	asked map[string]bool
}

func (w *walk) value(value any) any {
	switch value := value.(type) {
	case string:
		if !strings.Contains(value, "${") {
			return value
		}
		if w.isShown != nil && w.isShown(w.path) {
			return w.shownText(value)
		}
		return w.scalar(value)
	case manifest.Fields:
		return w.mapping(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			w.path = append(w.path, "["+strconv.Itoa(i)+"]")
			filled[i] = w.value(item)
			w.path = w.path[:len(w.path)-1]
		}
		return filled
	}
	return value
}

func (w *walk) mapping(fields manifest.Fields) manifest.Fields {
	filled := make(manifest.Fields, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		w.path = append(w.path, "."+key)
		newKey := w.shownText(key)
		if _, taken := filled[newKey]; taken {
			w.refuse("two keys are the same once they are filled: rename one")
		}
		filled[newKey] = w.value(fields[key])
		w.path = w.path[:len(w.path)-1]
	}
	return filled
}

// shownText fills a name or a key.
func (w *walk) shownText(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	parts, err := parse(text)
	if err != nil {
		w.refuse(err.Error())
		return text
	}
	var filled strings.Builder
	if !w.write(&filled, parts, true) {
		return text
	}
	if filled.Len() == 0 {
		w.refuse("a name or key is empty once it is filled: give the variable a value, or the placeholder a default")
		return text
	}
	return filled.String()
}

func (w *walk) scalar(text string) any {
	parts, err := parse(text)
	if err != nil {
		w.refuse(err.Error())
		return text
	}
	conversion := ""
	if len(parts) == 1 {
		conversion, parts[0].conversion = parts[0].conversion, ""
	}
	var filled strings.Builder
	if !w.write(&filled, parts, false) {
		return text
	}
	value, wanted := convert(filled.String(), conversion)
	if wanted != "" {
		w.refuse(fmt.Sprintf("%s is not %s: correct its value", w.describe(parts[0].name), wanted))
		return text
	}
	return value
}

// write reports whether every placeholder could be filled. It goes on after a problem, to find the others.
func (w *walk) write(out *strings.Builder, parts []part, shown bool) bool {
	ok := true
	for _, p := range parts {
		if p.name == "" {
			out.WriteString(p.text)
		} else if !w.writePlaceholder(out, p, shown) {
			ok = false
		}
	}
	return ok
}

func (w *walk) writePlaceholder(out *strings.Builder, p part, shown bool) bool {
	if w.asked != nil {
		w.asked[p.name] = true
	}
	switch variable, defined := w.variables[p.name]; {
	case p.conversion != "":
		w.refuse(errEmbedded.Error())
	case variable.Value == "" && p.hasDefault:
		return w.write(out, p.fallback, shown)
	case !defined:
		w.miss(p.name)
	case variable.Secret && shown:
		w.refuse(w.describe(p.name) + " comes from a Secret, and names and keys are shown in status: " +
			"put it in vars or in a ConfigMap")
	case len(variable.Value) > w.room:
		if w.room >= 0 {
			w.refuse(fmt.Sprintf("variables add more than %d MiB to the component: "+
				"use shorter values, or fewer placeholders", maxGrowth>>20))
		}
		w.room = -1
	default:
		w.room -= len(variable.Value)
		if utf8.ValidString(variable.Value) {
			out.WriteString(variable.Value)
			return true
		}
		w.refuse(w.describe(p.name) + " is not UTF-8 text: encode it, in base64 for example")
	}
	return false
}

// convert returns the value, or else what the text should have been. It forgives the newline that ends a file.
func convert(text, conversion string) (value any, wanted string) {
	word := strings.TrimSpace(text)
	switch conversion {
	case "int":
		if whole, err := strconv.ParseInt(word, 10, 64); err == nil {
			return whole, ""
		}
		return nil, "a whole number"
	case "float":
		if whole, err := strconv.ParseInt(word, 10, 64); err == nil {
			return whole, ""
		}
		if number, err := strconv.ParseFloat(word, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number, ""
		}
		return nil, "a number"
	case "bool":
		if word == "true" || word == "false" {
			return word == "true", ""
		}
		return nil, "true or false"
	}
	return text, ""
}

// fluxSwitch is the label or annotation with which Flux's users exempt an object.
const fluxSwitch = "kustomize.toolkit.fluxcd.io/substitute"

// Documents fills objects, except those that ask to be left alone. It also returns the names that the result depends
// on, sorted, whether or not they are defined.
func (f *Filler) Documents(documents []manifest.Document) (filled []manifest.Document, names []string) {
	filled, asked := slices.Clone(documents), map[string]bool{}
	for i, document := range documents {
		if !exempt(document.Fields) {
			w := walk{Filler: f, source: document.Origin.String(), asked: asked, isShown: isIdentity}
			filled[i].Fields = w.mapping(document.Fields)
		}
	}
	return filled, slices.Sorted(maps.Keys(asked))
}

func exempt(object manifest.Fields) bool {
	return slices.Contains([]string{
		manifest.Text(object, "metadata", "annotations", v1alpha1.SubstituteAnnotation),
		manifest.Text(object, "metadata", "annotations", fluxSwitch),
		manifest.Text(object, "metadata", "labels", fluxSwitch),
	}, "disabled")
}

var identity = []string{".apiVersion", ".kind", ".metadata.name", ".metadata.namespace"}

func isIdentity(path []string) bool { return slices.Contains(identity, strings.Join(path, "")) }
