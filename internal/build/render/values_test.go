package render

import (
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestMergeValues(t *testing.T) {
	for want, texts := range map[string][]string{
		`{}`:                           {"", "# note", "null"},
		`{"a":{"b":3,"c":2},"z":[3]}`:  {"z: [1, 2]\na: {b: 1, c: 2}", `{"a": {"b": 3}, "z": [3]}`},
		`{"a":null,"b":{"c":1},"d":1}`: {"{a: {x: 1}, b: null, d: {x: 1}}", "{a: null, b: {c: 1}, d: 1}"},
		`{"a":1,"b":9007199254740993}`: {"a: 1\n---\nb: 9007199254740993"},
		`{"a":{"x":1},"b":{"x":2}}`:    {"a: &same {x: 1}\nb: *same", "b: {x: 2}"},
	} {
		var valuesFiles []ValuesFile
		for _, text := range texts {
			valuesFiles = append(valuesFiles, ValuesFile{Data: []byte(text)})
		}
		if got, err := MergeValues(valuesFiles); err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v; want %s", texts, got, err, want)
		}
	}
}

func TestMergeValuesErrors(t *testing.T) {
	for _, text := range []string{"a: 1\nb: *" + secret, "a: 1\nb: c: " + secret, "\n" + secret} {
		_, err := MergeValues([]ValuesFile{{Name: "ok"}, {Name: "Secret a/b", Data: []byte(text), Secret: true}})
		expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "Secret a/b line 2")
	}
	_, err := MergeValues([]ValuesFile{{Name: "ConfigMap a/b", Data: []byte("a: *typo")}})
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, `ConfigMap a/b line 1, at "*typo"`)
}
