package report

import (
	"encoding/base64"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report/terminal"
	"github.com/platformbundle/operator/test/seeded"
)

func parse(t *testing.T, text string) manifest.Fields {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	fields, err := manifest.Parse(data)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return fields
}

func TestADiffShowsTheChangeAndNoSecret(t *testing.T) {
	for name, c := range map[string]struct {
		secret, before, after string
		tainted               bool
		shown                 []string
		hidden                string
	}{
		"a value that a secret replaces": {secret: "new-secret", before: `env: [{name: A, value: old-secret}]`,
			after: `env: [{name: B, value: b}, {name: A, value: new-secret}]`, shown: []string{"[redacted: old]", "[redacted: new]"}, hidden: "old-secret"},
		"one line of a file": {secret: "new-secret", before: `file: "port: 80\nkey: old-secret\n"`, after: `file: "port: 80\nkey: new-secret\n"`,
			shown: []string{"   port: 80", "+  key: [redacted: new]"}, hidden: "old-secret"},
		"a secret of several lines, indented": {secret: "line-one\nline-two\n", before: `file: ""`, after: `file: "key: |\n  line-one\n  line-two\n"`,
			shown: []string{"+  key: |"}, hidden: "line-"},
		"a secret that has gone": {before: `{a: gone-secret, b: same}`, after: `{b: same}`, tainted: true,
			shown: []string{"-a: '[redacted: old]'", " b: same"}, hidden: "gone-secret"},
		"a number": {secret: "987654", before: `pin: 123456`, after: `pin: 987654`, shown: []string{"+pin:"},
			hidden: "123456"},
		"a key": {secret: "new-secret", before: `users: {}`, after: `users: {new-secret: admin}`,
			shown: []string{"admin"}, hidden: "new-secret"},
		"an ordinary text": {secret: "new-secret", before: `{image: v1.0, key: new-secret}`,
			after: `{image: v2.0, key: new-secret}`, shown: []string{"-image: v1.0"}, hidden: "new-secret"},
		"a short datum": {before: `{apiVersion: v1, kind: Secret, data: {a: MQ==, b: Mg==}}`, after: `{apiVersion: v1, kind: Secret, data: {a: Mg==, b: MQ==}}`,
			shown: []string{"+  a:", "+  b:"}, hidden: "=="},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			text := diff(NewMask([]string{c.secret}, nil).Pair(parse(t, c.before), parse(t, c.after), c.tainted))
			for _, part := range c.shown {
				g.Expect(text).To(ContainSubstring(part))
			}
			g.Expect(text).NotTo(ContainSubstring(c.hidden))
			if c.secret != "" {
				g.Expect(text).NotTo(ContainSubstring(c.secret))
			}
		})
	}
}

func TestNoSecretSurvivesItsSurroundings(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		secret := "Z" + rapid.StringMatching(`[A-Y"'\\<é: ]{6,30}`).Draw(t, "secret") + "Z"
		form := rapid.SampledFrom([]string{secret, base64.StdEncoding.EncodeToString([]byte(secret))}).Draw(t, "form")
		around := rapid.StringMatching(`[a-z \n]{0,12}`)
		object := manifest.Fields{"args": []any{around.Draw(t, "prefix") + form + around.Draw(t, "suffix")}}
		if text := toYAML(NewMask([]string{secret}, nil).Object(object)); strings.ToLower(text) != text {
			t.Fatalf("a part of %q shows in %s", form, text)
		}
	})
}

func TestASecretIsHiddenHoweverATemplateSpellsIt(t *testing.T) {
	const password = "Pa55 w@rd/<one>"
	basic := func(user string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password+"\n"))
	}
	mask := NewMask([]string{password, "12345678"}, nil)
	for written, want := range map[string]string{
		"postgres://app:Pa55+w%40rd%2F%3Cone%3E@db":   "postgres://app:[redacted]@db",
		"postgres://app:Pa55%20w%40rd%2F%3Cone%3E@db": "postgres://app:[redacted]@db",
		"<a>Pa55 w@rd/&lt;one&gt;</a>":                "<a>[redacted]</a>",
		"PA55 W@RD/<ONE>":                             "[redacted]",
		"pin=1.2345678e+07":                           "pin=[redacted]",
		basic("me"):                                   "Basic bWU6[redacted]Cg==",
		basic("bob"):                                  "Basic Ym9iOl[redacted]go=",
		basic("root"):                                 "Basic cm9vdDp[redacted]4K",
	} {
		NewWithT(t).Expect(mask.Text(written)).To(Equal(want), written)
	}
}

func TestAPageFitsItsWidthAndCutsLongDiffs(t *testing.T) {
	g := NewWithT(t)
	long := strings.Repeat("word ", 60)
	before, after := manifest.Fields{}, manifest.Fields{"a": "\x1b[2J" + long}
	for _, key := range strings.Split("bcdefghijklmnopqrstuvwxyz", "") {
		before[key], after[key] = long, long+key
	}
	report := &Report{Bundle: "b", Changed: true, Phases: []string{"main"}, Notes: []string{"\x1b[2J" + long}, Changes: []Change{{
		Action: "update", ID: manifest.ID{Kind: "ConfigMap", Name: "c"}, Phase: "main", Why: long, Diff: diff(before, after),
	}}}
	var out strings.Builder
	Page{Out: &out, Width: 80}.Report(report)
	lines := strings.Split(out.String(), "\n")
	g.Expect(len(lines)).To(BeNumerically("<", 70))
	g.Expect(lines).To(HaveEach(WithTransform(func(line string) int { return len([]rune(line)) }, BeNumerically("<=", 80))))
	g.Expect(out.String()).To(And(ContainSubstring("--full"), Not(ContainSubstring("\x1b"))))

	out.Reset()
	Page{Out: &out, Color: true, Full: true}.Report(report)
	g.Expect(out.String()).To(ContainSubstring("\x1b[32m    +z: " + long + "z\x1b[0m"))
}

func TestAPageCountsWideCharactersTwice(t *testing.T) {
	var out strings.Builder
	page := Page{Out: &out, Width: 13}
	page.line(terminal.Plain, "  - ", "日本 語版 です")
	page.diff("+日本語版です\n 日本語版です\n")
	NewWithT(t).Expect(out.String()).To(Equal("  - 日本 語版\n    です\n    +日本語版\n    +です\n     日本...\n"))
}

func TestTheSameChangeOfLabelsIsPrintedOnce(t *testing.T) {
	change := func(name, version string) Change {
		side := func(version string) manifest.Fields {
			return parse(t, `{metadata: {labels: {app: `+name+`, version: `+version+`}}}`)
		}
		return Change{Action: "update", ID: manifest.ID{Kind: "Service", Name: name}, Diff: diff(side("old"), side(version))}
	}
	var out strings.Builder
	Page{Out: &out}.Report(&Report{Changes: []Change{change("a", "new"), change("b", "new"), change("c", "other")}})
	NewWithT(t).Expect(out.String()).To(MatchRegexp(
		`(?s)Service a\n.*\+    version: new\n  ~ update   Service b\n    metadata.labels: as above\n  ~ update   Service c\n.*\+    version: other\n`))
}
