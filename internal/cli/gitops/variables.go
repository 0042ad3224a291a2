package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/substitute"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// variables are those of a Kustomization's postBuild. Without one they are nil, and fill nothing.
type variables struct {
	inline map[string]string
	from   []v1alpha1.VarsReference
	// known holds those that could be read.
	known substitute.Variables
	// partial means that an object could not be read, so any other name may be defined too.
	partial bool
	// lacksSecret means that this object is a Secret.
	lacksSecret bool
	// used gathers the names that placeholders ask for.
	used sets.Set[string]
}

func (i *importer) readVariables(n *node, postBuild field) *variables {
	v := &variables{inline: map[string]string{}, known: substitute.Variables{}, used: sets.New[string]()}
	for _, item := range postBuild.at("substituteFrom").items() {
		ref := v1alpha1.VarsReference{Kind: item.at("kind").text(), Optional: item.at("optional").flag()}
		ref.Namespace, ref.Name = n.id.Namespace, item.at("name").text()
		id := varsID(ref)
		keys := i.data(id)
		v.from = append(v.from, ref)
		if keys == nil && (i.Cluster == nil || !ref.Optional || i.catalog.hidden[id]) {
			v.partial, v.lacksSecret = true, v.lacksSecret || id.Is(manifest.Secret)
		}
		for name, value := range keys {
			v.known[name] = substitute.Variable{Value: string(value), Secret: id.Is(manifest.Secret)}
		}
	}
	for name, value := range postBuild.at("substitute").whole() {
		v.define(name, strings.ReplaceAll(fmt.Sprint(value), "\n", ""))
	}
	if len(v.inline) == 0 && len(v.from) == 0 {
		return nil
	}
	return v
}

func varsID(ref v1alpha1.VarsReference) manifest.ID {
	return manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
}

func (v *variables) define(name, value string) {
	v.inline[name], v.known[name] = value, substitute.Variable{Value: value}
}

// isPrivate reports whether a variable's value is secret or unknown, and so cannot be written out.
func (v *variables) isPrivate(name string) bool {
	variable, known := v.known[name]
	return variable.Secret || !known && v.partial
}

var (
	placeholderName  = regexp.MustCompile(`(?:^|[^$])(?:\$\$)*\$\{#?(\w+)(\}?)`)
	wholePlaceholder = regexp.MustCompile(`^\$\{(\w+)(:[=-].*)?\}$`)
)

// assuming returns the variables, with some text for each that a text needs and that cannot be known.
func (v *variables) assuming(text string) substitute.Variables {
	assumed, stranger := maps.Clone(v.known), substitute.Variable{}
	if v.partial {
		stranger.Value = "unknown"
	}
	for _, match := range placeholderName.FindAllStringSubmatch(strings.ReplaceAll(text, "}${", "} ${"), -1) {
		if _, known := assumed[match[1]]; !known && match[2] != "" {
			assumed[match[1]] = stranger
		}
	}
	return assumed
}

// asFlux returns what Flux makes of a text, and the names in it. Flux fills the YAML of an object before it parses
// it, so a value that is not quoted there may turn into a number.
func (v *variables) asFlux(text string, quoted bool) (value any, names []string, err error) {
	assumed := v.assuming(text)
	lookUp := func(name string) (string, bool) {
		names = append(names, name)
		return strings.ReplaceAll(assumed[name].Value, "\n", ""), true
	}
	if quoted {
		value, err = envsubst.Eval(text, lookUp)
		return value, names, err
	}
	filled, err := envsubst.Eval(yamlOf(manifest.Fields{"value": text}), lookUp)
	if err != nil {
		return nil, names, err
	}
	data, err := yaml.YAMLToJSON([]byte(filled))
	if err != nil {
		return nil, names, err
	}
	fields, err := manifest.Parse(data)
	return fields["value"], names, err
}

func hasSyntax(text string) bool { return strings.Contains(text, "${") || strings.Contains(text, "$$") }

// respell returns what a bundle has to say to get what Flux makes of a text: the text itself, the text with a
// conversion or, failing that, the result.
func (v *variables) respell(n *node, text string, quoted bool) any {
	if v == nil || !hasSyntax(text) {
		return text
	}
	wanted, names, err := v.asFlux(text, quoted)
	v.used.Insert(names...)
	spellings := []string{text}
	if match := wholePlaceholder.FindStringSubmatch(text); match != nil {
		for _, conversion := range []string{":int", ":float", ":bool"} {
			spellings = append(spellings, "${"+match[1]+conversion+match[2]+"}")
		}
		if _, known := v.known[match[1]]; !known && v.partial && match[2] == "" && !quoted {
			n.note("the value of %s is not at hand, and a bundle fills it as text: "+
				"write ${%[1]s:int} or ${%[1]s:bool} where it is neither", match[1])
		}
	}
	v.defineUndefined(n, text)
	for _, spelling := range spellings {
		filler := substitute.NewFiller(v.assuming(text))
		filled := filler.Values("", false, manifest.Fields{"value": spelling})
		if err == nil && filler.Err() == nil && reflect.DeepEqual(filled["value"], wanted) {
			return spelling
		}
	}
	if err != nil || slices.ContainsFunc(names, v.isPrivate) {
		n.gap("a placeholder cannot be said in a bundle's terms, and is left as it is: rewrite it (its variables: %s)",
			cmp.Or(strings.Join(names, ", "), "none"))
		return text
	}
	if len(names) > 0 {
		n.note("a placeholder of %s cannot be said in a bundle's terms, so its present result is written out",
			strings.Join(names, ", "))
	}
	return mapTexts(wanted, func(text string) any { return escape(text) })
}

var beforeBrace = regexp.MustCompile(`(\$+)\{`)

func escape(text string) string { return beforeBrace.ReplaceAllString(text, "$1$1{") }

// defineUndefined gives a bundle the empty text that Flux takes for a variable that nothing defines.
func (v *variables) defineUndefined(n *node, text string) {
	for _, name := range slices.Sorted(maps.Keys(v.assuming(text))) {
		if _, known := v.known[name]; !known && !v.partial {
			v.define(name, "")
			n.note("nothing defines the variable %s, which Flux takes to be empty: it is set so in vars", name)
		}
	}
}

// translate respells all texts of a value.
func (v *variables) translate(n *node, fields manifest.Fields) manifest.Fields {
	return mapTexts(fields, func(text string) any { return v.respell(n, text, false) }).(manifest.Fields)
}

// patch respells a patch. Its quotes count only if Flux fills its text, and not the object that it has changed.
func (v *variables) patch(n *node, patch v1alpha1.Patch, quotesCount bool) v1alpha1.Patch {
	bodies, _ := manifest.DecodeBounded([]byte(patch.Patch))
	if v == nil || len(bodies) != 1 {
		return patch
	}
	body := mapTexts(bodies[0].Value, func(text string) any {
		quoted := strings.Contains(patch.Patch, `"`+text+`"`) || strings.Contains(patch.Patch, "'"+text+"'")
		return v.respell(n, text, quoted && quotesCount)
	})
	if !reflect.DeepEqual(body, bodies[0].Value) {
		patch.Patch = yamlOf(body)
	}
	return patch
}

// resolve fills a value for good, where a bundle fills nothing. What is private stays a placeholder.
func (v *variables) resolve(n *node, value any) any {
	return mapTexts(value, func(text string) any {
		if v == nil || !hasSyntax(text) {
			return text
		}
		filled, names, err := v.asFlux(text, strings.Contains(text, "\n"))
		private := slices.DeleteFunc(names, func(name string) bool { return !v.isPrivate(name) })
		if err != nil || len(private) > 0 {
			n.gap("a bundle fills only values, patches and manifests, and a variable elsewhere is secret, unknown or "+
				"malformed: write out what its placeholder stands for (%s)", strings.Join(private, ", "))
			return text
		}
		return filled
	})
}

// conceal turns the values of Secrets, which Flux has put in an object, back into placeholders.
func (v *variables) conceal(value any) any {
	if v == nil {
		return value
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(v.known)), func(name string) bool {
		return !v.known[name].Secret || strings.TrimSpace(v.known[name].Value) == ""
	})
	slices.SortStableFunc(names, func(a, b string) int { return len(v.known[b].Value) - len(v.known[a].Value) })
	whole, pairs := map[string]string{}, []string{"$$", "$$$$", "${", "$${"}
	for _, name := range names {
		secret := strings.ReplaceAll(v.known[name].Value, "\n", "")
		whole[secret] = "${" + name + "}"
		if len(secret) >= shortestSecret {
			pairs = slices.Insert(pairs, len(pairs)-4, secret, whole[secret])
		}
	}
	replacer := strings.NewReplacer(pairs...)
	// A key of the chart's own is more likely to be a short secret's twin than to have come from it.
	key := func(key string) string {
		if len(key) < 3*shortestSecret {
			return key
		}
		return replacer.Replace(key)
	}
	return mapValue(value, key, func(scalar any) any {
		if placeholder := whole[fmt.Sprint(scalar)]; placeholder != "" {
			return placeholder
		} else if text, isText := scalar.(string); isText {
			return replacer.Replace(text)
		}
		return scalar
	})
}

// shortestSecret is the length below which a value turns up in other texts by chance.
const shortestSecret = 4

// fill does what a bundle will.
func (v *variables) fill(values manifest.Fields) manifest.Fields {
	if v == nil {
		return values
	}
	return substitute.NewFiller(v.assuming(string(encode(values)))).Values("", false, values)
}

// canFill returns what a bundle would hold against the placeholders of a source's objects.
// It fills those that a patch then drops too.
func (v *variables) canFill(n *node, objects []manifest.Document) error {
	if v == nil {
		return nil
	}
	for _, document := range objects {
		text := string(encode(document.Fields))
		filler := substitute.NewFiller(v.assuming(text))
		_, names := filler.Documents([]manifest.Document{document})
		if err := filler.Err(); err != nil {
			return err
		}
		if len(names) > 0 {
			v.used.Insert(names...)
			v.defineUndefined(n, text)
		}
	}
	return nil
}

func (v *variables) isUsedBy(objects []manifest.Document, patches []v1alpha1.Patch) bool {
	return v != nil && (strings.Contains(string(encode(patches)), "${") ||
		slices.ContainsFunc(objects, func(d manifest.Document) bool {
			return strings.Contains(string(encode(d.Fields)), "${")
		}))
}

// agreesWith reports whether one bundle can have both sets of variables, and fill each placeholder as before.
func (v *variables) agreesWith(other *variables) bool {
	for name := range v.used.Union(other.used) {
		ours, weHave := v.inline[name]
		theirs, theyHave := other.inline[name]
		if weHave && theyHave && ours != theirs ||
			weHave && !theyHave && other.used.Has(name) || theyHave && !weHave && v.used.Has(name) {
			return false
		}
	}
	return slices.Equal(v.from, other.from)
}

// mapTexts returns a copy of a value with each text changed, keys included.
func mapTexts(value any, change func(string) any) any {
	return mapValue(value, func(key string) string { return fmt.Sprint(change(key)) }, func(scalar any) any {
		if text, isText := scalar.(string); isText {
			return change(text)
		}
		return scalar
	})
}

func mapValue(value any, key func(string) string, scalar func(any) any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case manifest.Fields:
		changed := make(manifest.Fields, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			changed[key(name)] = mapValue(value[name], key, scalar)
		}
		return changed
	case []any:
		changed := make([]any, len(value))
		for j, item := range value {
			changed[j] = mapValue(item, key, scalar)
		}
		return changed
	}
	return scalar(value)
}
