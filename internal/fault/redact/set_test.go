package redact_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/test/seeded"
)

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		secrets          []string
	}{
		{"no secrets", "text", "text", nil},
		{"too short", "the phase", "the phase", []string{" the ", ""}},
		{"at both ends", "abcd and abcd", "# and #", []string{"abcd\n"}},
		{"side by side", "abcdwxyz", "##", []string{"abcd", "wxyz"}},
		{"one inside another", "a pass-word!", "a #!", []string{"pass", "s-wo", "pass-word"}},
		{"overlapping", "<abcdefgh>", "<#>", []string{"abcde", "defgh"}},
		{"overlapping itself", "<ababab>", "<#>", []string{"abab"}},
		{"quoted for YAML", "'it''s'", "'#'", []string{"it's"}},
		{"short, in another case", "ADMIN", "ADMIN", []string{"admin"}},
		{"long, in another case", "PASSWORD", "#", []string{"password"}},
	} {
		NewWithT(t).Expect(redact.Of(c.secrets...).Replace(c.text, "#")).To(Equal(c.want), c.name)
	}
}

func TestAMarkerIsNotSearched(t *testing.T) {
	NewWithT(t).Expect(redact.Of("hunter2", "dact").Replace("hunter2", "[redacted]")).To(Equal("[redacted]"))
}

func TestExactlyTheBytesOfSecretsGo(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[01]{4,6}`), 1, 4).Draw(t, "secrets")
		text := rapid.StringMatching(`[01]{0,40}`).Draw(t, "text")
		want := []byte(text)
		for at := range len(text) {
			for _, secret := range secrets {
				if strings.HasPrefix(text[at:], secret) {
					copy(want[at:], strings.Repeat("#", len(secret)))
				}
			}
		}
		if got := redact.Of(secrets...).Replace(text, ""); got != strings.ReplaceAll(string(want), "#", "") {
			t.Fatalf("got %q, want what shows of %q", got, want)
		}
	})
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		text    string
		secrets []string
		want    string
	}{
		{"hunter2 or hunter2", []string{"hunter2\n"}, "[redacted] or [redacted]"},
		{"got aHVudGVyMg==", []string{"hunter2"}, "got [redacted]"},
		{`got "two\nlines"`, []string{"two\nlines"}, `got "[redacted]"`},
		{`got "a\u0026b\u003cc"`, []string{"a&b<c"}, `got "[redacted]"`},
		{"got pass-word", []string{"pass", "pass-word"}, "got [redacted]"},
		{"at a-long-line-of-a-key", []string{"on\n  a-long-line-of-a-key\n"}, "at [redacted]"},
		{"postgres://app:p%40ss%2Fword@db", []string{"p@ss/word"}, "postgres://app:[redacted]@db"},
		{"got abcdefgh", []string{"abcde", "defgh"}, "got [redacted]"},
		{"the phase", []string{"the", ""}, "the phase"},
	} {
		NewWithT(t).Expect(redact.Of(c.secrets...).Text(c.text)).To(Equal(c.want))
	}
}

func TestWhatIsHiddenOfARenderedSecret(t *testing.T) {
	for _, c := range []struct{ key, value, text, want string }{
		{"password", "x7Kq", "mysql -px7Kq", "mysql -p#"},
		{"DB_PWD", "hunter2", "aHVudGVyMg==", "#"},
		{"admin-password", "admin", "app:admin@db, or admin.", "app:#@db, or #."},
		{"admin-password", "admin", `"a\nadmin"`, `"a\n#"`},
		{"admin-password", "admin", "cluster-admin administrator admin.svc", "cluster-admin administrator admin.svc"},
		{"apiKey", "1234", "1234 of 512345", "# of 512345"},
		{"password", "postgres", "name: postgres, POSTGRES_USER", "name: postgres, POSTGRES_USER"},
		{"token", "databases", "namespace: databases", "namespace: databases"},
		{"password", "abc", "abc", "abc"},
		{"usePassword", "true", "true", "true"},
		{"username", "admin", "admin", "admin"},
		{"port", "5432", "5432", "5432"},
		{"host", "postgres", "postgres", "postgres"},
		{"url", "longenough", "-plongenough", "-p#"},
	} {
		set := redact.Of()
		set.AddSecret("databases", "postgres-main", map[string][]byte{c.key: []byte(c.value)})
		NewWithT(t).Expect(set.Replace(c.text, "#")).To(Equal(c.want), "%s: %s", c.key, c.value)
	}
}

func TestAWordThatAUserHasGivenIsHiddenEverywhere(t *testing.T) {
	data := map[string][]byte{"password": []byte("admin")}
	before, after := redact.Of("admin"), redact.Of()
	before.AddSecret("ns", "db", data)
	after.AddSecret("ns", "db", data)
	after.Add("admin")
	for _, set := range []*redact.Set{before, after} {
		NewWithT(t).Expect(set.Replace("-padmin", "#")).To(Equal("-p#"))
	}
}
