package substitute

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/seeded"
)

const password = "hunter2-hunter2"

var testVariables = Variables{
	"a": {Value: "one"}, "empty": {}, "count": {Value: "3\n"}, "on": {Value: "true"}, "ratio": {Value: "0.5"},
	"cluster.name-1": {Value: "east"}, "again": {Value: "${a}"}, "binary": {Value: "\xff"}, "nan": {Value: "NaN"},
	"password": {Value: password, Secret: true},
}

func fillText(variables Variables, text string) (any, error) {
	f := NewFiller(variables)
	filled := f.Values("values", false, manifest.Fields{"key": text})
	return filled["key"], f.Err()
}

func decode(t *testing.T, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Decode("app.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func expectFault(t *testing.T, err error, mentions ...string) {
	t.Helper()
	f, ok := errors.AsType[*fault.Fault](err)
	if !ok || f.Reason != v1alpha1.ReasonSubstitutionFailed || strings.Contains(f.Message, "hunter2") {
		t.Fatalf("got %v; want SubstitutionFailed with %q, and no secret", err, mentions)
	}
	for _, mention := range mentions {
		if !strings.Contains(f.Message, mention) {
			t.Errorf("%q lacks %q", f.Message, mention)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	for text, want := range map[string]any{
		"${a}": "one", "<${a}${a}>": "<oneone>", "${cluster.name-1}": "east", "${empty}": "", "${again}": "${a}",
		"${on}": "true", "${count}": "3\n", "${password}": password,
		"$a $$ $(A) $$(A) {a} } ${a} $": "$a $$ $(A) $$(A) {a} } one $",
		"$${a}":                         "${a}", "$$${a}": "$one", "$$$${a}": "$${a}", "$${ ${a}": "${ one", "$${b:-${a}}": "${b:-one}",
		"${b:=x}": "x", "${b:-x}": "x", "${empty:=x}": "x", "${b:=}": "", "${a:=x}": "one", "${a:=${b}}": "one",
		"${b:=http://x:80/$y}": "http://x:80/$y", "${b:-${c:-<${a}>}}!": "<one>!", "${b:=x}${b:=y}": "xy",
		"${count:int}": int64(3), "${b:int:=-2}": int64(-2), "${b:int:-${count}}": int64(3),
		"${ratio:float}": 0.5, "${count:float}": int64(3), "${on:bool}": true, "${b:bool:=false}": false,
	} {
		if got, err := fillText(testVariables, text); err != nil || got != want {
			t.Errorf("%q: got %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestBadPlaceholders(t *testing.T) {
	for text, want := range map[string]string{
		"${": "malformed", "${}": "malformed", "${hunter2": "malformed", "${a:=x": "malformed", "${ a }": "malformed",
		"${a/x/y}": "malformed", "${a:list}": "malformed",
		"${b}": "undefined variable b", "${b:=${c}}": "undefined variable c",
		"x${count:int}": "whole value", "${b:=${count:int}}": "whole value",
		"${password:int}": "variable password is not a whole number", "${ratio:int}": "whole number",
		"${nan:float}": "not a number", "${a:bool}": "true or false", "${binary}": "not UTF-8",
		strings.Repeat("${b:=", 9) + strings.Repeat("}", 9): "nested too deeply",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := fillText(testVariables, text)
			expectFault(t, err, want, "values, at .key")
		})
	}
}

func TestGrowthIsBounded(t *testing.T) {
	_, err := fillText(Variables{"a": {Value: strings.Repeat("x", 1<<20)}}, strings.Repeat("${a}", 100_000))
	expectFault(t, err, "more than 16 MiB")
}

func TestUndefinedNamesComeTogether(t *testing.T) {
	f := NewFiller(testVariables)
	f.Values("values", false, manifest.Fields{"hosts": []any{"", "${host}.${zone}"}})
	f.Values("Secret a/b key c", true, manifest.Fields{"token": "x${hunter2}"})
	f.Documents(decode(t, "\n{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {'${key}': '${host}'}}"))
	expectFault(t, f.Err(), "host (values, at .hosts[1])", "zone (values", "key (app.yaml line 2, at .data.${key})",
		"Secret a/b key c, at .token: a variable is undefined")

	var names []string
	for letter := 'a'; letter <= 'z'; letter++ {
		names = append(names, "variable_"+string(letter))
	}
	_, err := fillText(nil, "${"+strings.Join(names, "}${")+"}")
	expectFault(t, fault.Join([]*fault.Fault{fault.From(err).At("phase main, component app")}), names...)
}

func TestDocuments(t *testing.T) {
	f := NewFiller(testVariables)
	const head = "apiVersion: v1\nkind: ConfigMap\n"
	exempted := "---\n" + head +
		"metadata: {name: s, annotations: {platformbundle.io/substitute: disabled}}\ndata: {run: '${x%y}'}\n" +
		"---\n" + head +
		"metadata: {name: f, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}\ndata: {run: '${z}'}\n"
	got, names := f.Documents(decode(t,
		head+"metadata: {name: 'x-${a}'}\ndata: {'${a}': '${b:=${password}}'} # ${on}\n"+exempted))
	want := decode(t, head+"metadata: {name: x-one}\ndata: {one: "+password+"}\n"+exempted)
	if f.Err() != nil || !reflect.DeepEqual(got, want) || !slices.Equal(names, []string{"a", "b", "password"}) {
		t.Errorf("got %v, %q, %v; want %v", got, names, f.Err(), want)
	}

	for body, want := range map[string]string{
		"metadata: {name: 'x-${password}'}":                   ".metadata.name: variable password comes from a Secret",
		"metadata: {name: x, namespace: '${b:=${password}}'}": "comes from a Secret",
		"metadata: {name: x}\ndata: {'${password}': x}":       "comes from a Secret",
		"metadata: {name: '${empty}'}":                        "is empty",
		"metadata: {name: '${count:int}'}":                    "whole value",
		"metadata: {name: x}\ndata: {'${a}': x, one: y}":      "two keys are the same",
	} {
		f := NewFiller(testVariables)
		f.Documents(decode(t, head+body))
		expectFault(t, f.Err(), want)
	}
}

func fillPatch(t rapid.TB, f *Filler, patch v1alpha1.Patch) v1alpha1.Patch {
	t.Helper()
	documents, syntax := manifest.DecodeBounded([]byte(patch.Patch))
	if syntax != nil {
		t.Fatal(syntax.Problem)
	}
	return f.Patch("patches[0]", patch, documents[0].Value)
}

func TestPatch(t *testing.T) {
	f := NewFiller(testVariables)
	got := fillPatch(t, f, v1alpha1.Patch{Target: v1alpha1.Target{Name: "${a}"}, Patch: "spec: {} # ${b}"})
	if want := (v1alpha1.Patch{Target: v1alpha1.Target{Name: "one"}, Patch: "spec: {} # ${b}"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	got = fillPatch(t, f, v1alpha1.Patch{Patch: "[{op: add, path: '/data/${a}', value: '${password}'}]"})
	if want := `[{"op":"add","path":"/data/one","value":"` + password + `"}]`; got.Patch != want || f.Err() != nil {
		t.Errorf("got %s, %v; want %s", got.Patch, f.Err(), want)
	}
	for patch, want := range map[v1alpha1.Patch]string{
		{Patch: "[{op: add, path: '/data/${password}', value: x}]"}:           "comes from a Secret",
		{Patch: "[{op: add, path: /metadata/name, value: '${password}'}]"}:    "comes from a Secret",
		{Patch: "[{op: add, path: /metadata, value: {name: '${password}'}}]"}: "comes from a Secret",
		// An empty field of a target would select every object.
		{Patch: "a: b", Target: v1alpha1.Target{Name: "${empty}"}}: "patches[0].target: a name or key is empty",
	} {
		f := NewFiller(testVariables)
		fillPatch(t, f, patch)
		expectFault(t, f.Err(), want)
	}
}

var awkwardText = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"$", "${", "${v}", "}", "{", ":=", `"`, "'", `\`, "\n", "\r\n", ": ", "- ", "\n---\n", "#", "*a", "&a", "<<", "null", "1",
		"\x00", "\x7f", "\u0085", "\u2028", "\ufeff", "😀",
	}))
	return strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
})

func TestAValueStaysText(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		value := awkwardText.Draw(t, "value")
		f := NewFiller(Variables{"v": {Value: value}})
		patch := fillPatch(t, f, v1alpha1.Patch{Patch: "whole: ${v}\nlist: ['<${v}>', 1]\n"})
		data, err := yaml.YAMLToJSONStrict([]byte(patch.Patch))
		got, _ := manifest.Parse(data)
		want := manifest.Fields{"whole": value, "list": []any{"<" + value + ">", int64(1)}}
		if err != nil || f.Err() != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, %v, %v; want %#v", got, err, f.Err(), want)
		}
	})
}

// checkEscape doubles each run of dollars before a brace, which must give the text back.
func checkEscape(t rapid.TB, text string) {
	t.Helper()
	pieces := strings.Split(text, "{")
	for i, piece := range pieces[:len(pieces)-1] {
		pieces[i] += piece[len(strings.TrimRight(piece, "$")):]
	}
	if got, err := fillText(nil, strings.Join(pieces, "{")); err != nil || got != text {
		t.Fatalf("got %q, %v; want %q", got, err, text)
	}
}

func TestAnyTextCanBeEscaped(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) { checkEscape(t, awkwardText.Draw(t, "text")) })
}

func FuzzFill(f *testing.F) {
	for _, seed := range []string{"${a}", "$$${b:=${c:-x}}", "${count:int:=1}", "${", "}${a:=$}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkEscape(t, text)
		got, err := fillText(testVariables, text)
		if err != nil && got != text {
			t.Fatalf("%q became %q despite %v", text, got, err)
		}
		if filled, ok := got.(string); ok && utf8.ValidString(text) && !utf8.ValidString(filled) {
			t.Fatalf("%q became %q, which is not UTF-8", text, filled)
		}
	})
}
