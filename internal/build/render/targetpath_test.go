package render

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/seeded"
)

func TestTargetPath(t *testing.T) {
	const content = "a: [1,b=2]\n\\${x}"
	quoted, _ := json.Marshal(content)
	for path, want := range map[string]string{
		"m.new":          `{"l":[{"k":1},2],"m":{"k":1,"new":@}}`,
		"m.k.deep":       `{"l":[{"k":1},2],"m":{"k":{"deep":@}}}`,
		`m.a\.b/c\[0]=,`: `{"l":[{"k":1},2],"m":{"a.b/c[0]=,":@,"k":1}}`,
		"l[0].new":       `{"l":[{"k":1,"new":@},2],"m":{"k":1}}`,
		"l[3][0]":        `{"l":[{"k":1},2,null,[@]],"m":{"k":1}}`,
		"m[0]":           `{"l":[{"k":1},2],"m":[@]}`,
	} {
		got, err := MergeValues([]ValuesFile{{Data: []byte("{m: &m {k: 1}, l: [*m, 2]}")}, {Data: []byte(content), TargetPath: path}})
		if want = strings.Replace(want, "@", string(quoted), 1); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", path, got, err, want)
		}
	}
}

func TestTargetPathErrors(t *testing.T) {
	for path, want := range map[string]string{
		".a": "empty", "a.": "empty", "a..b": "empty", "[0]": "empty", `a\`: "backslash", "a[0]b": "dot",
		"a[": "index", "a[0": "index", "a[]": "index", "a[-1]": "index", "a[1000]": "from 0 to 999", "a[99999999999999999999]": "index",
		"a[0].": "empty", "a[0]..b": "empty", "a.[0]": "empty", "a": "not UTF-8",
	} {
		_, err := MergeValues([]ValuesFile{{Name: "Secret a/b", Data: []byte(secret + "\xff"), Secret: true, TargetPath: path}})
		expectInvalid(t, err, v1alpha1.ReasonRenderFailed, want)
	}
}

var escapeKey = strings.NewReplacer(`\`, `\\`, ".", `\.`, "[", `\[`)

// writeTargetPath returns the path to the one string in a value.
func writeTargetPath(value any) string {
	switch value := value.(type) {
	case []any:
		return fmt.Sprintf("[%d]", len(value)-1) + writeTargetPath(value[len(value)-1])
	case manifest.Fields:
		for key, child := range value {
			return "." + escapeKey.Replace(key) + writeTargetPath(child)
		}
	}
	return ""
}

func expectPathLeadsTo(t rapid.TB, want manifest.Fields) {
	path, got := writeTargetPath(want)[1:], manifest.Fields{}
	if !setTargetPath(got, path, "text") || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q: got %v; want %v", path, got, want)
	}
}

func TestAnyTargetPathCanBeWritten(t *testing.T) {
	key := rapid.StringMatching(`[a.\[\]\\0é=,{ ]{1,5}`)
	seeded.Check(t, func(t *rapid.T) {
		var value any = "text"
		for range rapid.IntRange(0, 80).Draw(t, "depth") {
			if rapid.Bool().Draw(t, "list") {
				value = append(make([]any, rapid.IntRange(0, maxIndex).Draw(t, "index")), value)
			} else {
				value = manifest.Fields{key.Draw(t, "key"): value}
			}
		}
		expectPathLeadsTo(t, manifest.Fields{key.Draw(t, "first"): value})
	})
}

func FuzzTargetPath(f *testing.F) {
	f.Add(`a\.b[0][12].c\\`)
	f.Fuzz(func(t *testing.T, path string) {
		values := manifest.Fields{}
		if setTargetPath(values, path, "text") {
			expectPathLeadsTo(t, values)
		}
	})
}

func TestValuesFilesAsPeopleSaveThem(t *testing.T) {
	const text, want = "# é\r\nname: é\r\nnote: |\r\n  one\r\n  two", `{"name":"é","note":"one\ntwo\n"}`
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, data := range []string{text, "\ufeff" + text, little, big, "---\r\n" + text + "\r\n...\r\n---\r\n"} {
		if got, err := MergeValues([]ValuesFile{{Data: []byte(data)}}); err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v; want %s", data, got, err, want)
		}
	}
}

func TestAliasBombsInValues(t *testing.T) {
	laughs := "l0: &l0 [x]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 9))
	}
	repeated := func(value string, times int) string {
		return "a: &a " + value + "\nb: [" + strings.Repeat("*a,", times) + "]\n"
	}
	for _, bomb := range []string{
		laughs,
		repeated(strings.Repeat("x", 500_000), 90),
		repeated("!!binary "+strings.Repeat("eHh4", 100_000), 100_000),
		// Each document is within the limits of one.
		strings.Repeat("---\n"+repeated("["+strings.Repeat("1,", 1000)+"]", 50), 400),
	} {
		_, err := MergeValues([]ValuesFile{{Name: "ConfigMap a/b", Data: []byte(bomb)}})
		expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "aliases")
	}
}
