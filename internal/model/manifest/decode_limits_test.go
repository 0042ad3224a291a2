package manifest_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestDecodeLimits(t *testing.T) {
	const tooMany = manifest.MaxObjects + 1
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for name, c := range map[string]struct{ text, want string }{
		"documents":      {strings.Repeat("--- ~\n", tooMany) + "--- [", "line 50001: there are more objects than the limit of 50000"},
		"JSON stream":    {strings.Repeat("{}\n", 2*tooMany), "line 50001: there are more objects"},
		"List in a List": {`{"kind": "List", "items": [{"kind": "List", "items": [` + strings.Repeat("{},", tooMany) + `{}]}]}`, "limit of 50000"},
		"one document":   {"a: " + strings.Repeat("x", manifest.MaxDocumentBytes), "larger than the limit of 32 MiB"},
		"deep JSON":      {nested(300), "limit of 256 levels"},
		"deeper JSON":    {nested(20_000), "limit of 256 levels"},
		"deeper YAML":    {strings.Repeat("[", 20_000), "limit of 256 levels"},
		"deeper blocks":  {strings.Repeat("- ", 20_000), "limit of 256 levels"},
	} {
		if _, err := manifest.Decode("f", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDecodeCountsMemoryAndNotText(t *testing.T) {
	usage := &manifest.Usage{Bytes: manifest.MaxDecodedBytes - 1<<20}
	text := strings.Repeat("---\n"+yamlObject("a")+"a: ["+strings.Repeat("{a},", 1000)+"]\n", 10)
	_, err := manifest.Decoder{Usage: usage}.Decode("f", []byte(text))
	if err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") || usage.Objects != 3 {
		t.Errorf("got %v after %d objects", err, usage.Objects)
	}
}

func addFiles(f *testing.F) {
	for _, text := range []string{
		yamlObject("a") + "--- # note\n" + yamlObject("b") + "...\n", jsonObject("a") + jsonObject("b"),
		"\uFEFF%YAML 1.1\r\n--- {a: &a [1], b: *a}\r\n", "\xff\xfea\x00:\x00 \x001\x00", "kind: List\nitems: [" + jsonObject("a") + "]",
		"a: |\n  b\n---\n- c", "<html>",
	} {
		f.Add([]byte(text))
	}
}

// Any file gives objects with an identity or an error, the same each time, and is left as it was.
func FuzzDecode(f *testing.F) {
	addFiles(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		before := bytes.Clone(data)
		for _, decoder := range []manifest.Decoder{{}, {TemplateOutput: true}} {
			documents, err := decoder.Decode("f", data)
			again, errAgain := decoder.Decode("f", data)
			if !reflect.DeepEqual(documents, again) || !reflect.DeepEqual(err, errAgain) || !bytes.Equal(data, before) {
				t.Fatalf("got %v, %v, and then %v, %v", documents, err, again, errAgain)
			}
			for _, d := range documents {
				if manifest.IDOf(d.Fields).Name == "" || d.Origin.Line < 1 || d.Origin.Line > len(data) {
					t.Errorf("got %v", d)
				}
			}
		}
	})
}

func FuzzTidyKeepsTheMeaning(f *testing.F) {
	addFiles(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		text, documents, syntax := manifest.Tidy(data)
		if syntax != nil {
			return
		}
		_, again, syntax := manifest.Tidy(text)
		if syntax != nil || len(again) != len(documents) {
			t.Fatalf("%q has %d documents of %d: %v", text, len(again), len(documents), syntax)
		}
		for i := range documents {
			if !reflect.DeepEqual(again[i].Value, documents[i].Value) {
				t.Errorf("%q gives %#v, want %#v", text, again[i].Value, documents[i].Value)
			}
		}
	})
}
