package manifest_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/corpus"
)

// decodeExamples returns the same examples on every run.
func decodeExamples[T any](generator *rapid.Generator[T]) []T {
	examples := make([]T, 500)
	for seed := range examples {
		examples[seed] = generator.Example(seed)
	}
	return examples
}

// drawYAMLValue draws flow-style YAML out of the scalars whose meaning is easily got wrong.
func drawYAMLValue(t *rapid.T, depth int) string {
	scalars := []string{
		"~", "on", "No", "=", "0x1F", "0o17", "017", "1_000", "1.0", "1.10", "-0.0", "1e3", "1e19", "1e21", "1.5e18",
		"9223372036854775807", "18446744073709551615", "2030-01-02", "2030-01-02T03:04:05Z", "!!timestamp 2030-01-02",
		"'1'", `"é\n---"`, "!!binary aGk=", "!!str 5", "!!float 5", "*shared", "{<<: *shared, k: 2}",
	}
	keys := []string{"a", "b", "yes", "80", "0x10", "1.50", "2030-01-02"}
	shape := rapid.IntRange(0, min(depth, 2)).Draw(t, "shape")
	if shape == 0 {
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	}
	items := make([]string, rapid.IntRange(0, 4).Draw(t, "length"))
	for i := range items {
		if items[i] = drawYAMLValue(t, depth-1); shape == 2 {
			items[i] = rapid.SampledFrom(keys).Draw(t, "key") + ": " + items[i]
		}
	}
	if shape == 1 {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

var yamlFiles = rapid.Custom(func(t *rapid.T) string {
	var text string
	for range rapid.IntRange(1, 3).Draw(t, "documents") {
		text += rapid.SampledFrom([]string{"---\n", "--- # note\n", "---\n# note\n---\n"}).Draw(t, "marker")
		text += yamlObject("a") + "shared: &shared {k: 1, l: 2}\nspec: " + drawYAMLValue(t, 3) + "\nlast: |\n  ---\n  é\n"
	}
	return text
})

// expectKubectlMeaning compares Decode of saved with what apimachinery makes of the clean text.
func expectKubectlMeaning(t *testing.T, saved, clean []byte) {
	t.Helper()
	var want, got []manifest.Fields
	for reader := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(clean))); ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var fields manifest.Fields
		if err := errors.Join(err, kubeyaml.Unmarshal(text, &fields)); err != nil {
			t.Fatalf("%v in %.2000s", err, text)
		}
		if len(fields) > 0 {
			want = append(want, fields)
		}
	}
	documents, err := manifest.Decode("f.yaml", saved)
	for _, document := range documents {
		got = append(got, document.Fields)
	}
	if err != nil || len(got) == 0 || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %d objects and %v, which differ from apimachinery's %d, for:\n%.2000s", len(got), err, len(want), clean)
	}
}

func TestDecodeAgreesWithApimachineryHoweverSaved(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for i, clean := range decodeExamples(yamlFiles) {
		text := clean
		if i&1 != 0 {
			text = strings.TrimSuffix(text, "\n")
		}
		if i&2 != 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		saved, err := encodings[i/4%len(encodings)].NewEncoder().Bytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		expectKubectlMeaning(t, saved, []byte(clean))
	}
}

func TestDecodeAgreesWithApimachineryOnTheCorpus(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(corpus.Dir(t), "manifests", "*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found %v, %v", files, err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			expectKubectlMeaning(t, data, data)
		})
	}
}

func TestDecodeOfDebrisFailsSteadily(t *testing.T) {
	pieces := []string{
		"---", "...", "\n", "\r", " ", "\t", "#", "{", "}", "[", `"`, ": ", "- ", "? ", "&a ", "*a", "<<", "|", "!!", "%",
		"\xff\xfe", "\x00", "\u0085", "hunter2", ".nan", yamlObject("a"), jsonObject("b"),
	}
	for i, debris := range decodeExamples(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12)) {
		data, decoder := []byte(strings.Join(debris, "")), manifest.Decoder{TemplateOutput: i%2 == 0}
		_, err := decoder.Decode("f", data)
		_, again := decoder.Decode("f", data)
		if !reflect.DeepEqual(err, again) {
			t.Errorf("%q gave %v and then %v", data, err, again)
		}
		if err != nil && (fault.From(err).Class != fault.Invalid || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q gave %#v", data, err)
		}
	}
}
