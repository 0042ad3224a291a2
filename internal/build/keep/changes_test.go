package keep

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestAValueInTwoLayersOfBase64StaysWhateverItIs(t *testing.T) {
	files := chartOf(map[string]string{
		"secret.yaml": secretWith(`{{ $p := .Values.key | default (randAlphaNum 32 | b64enc) }}`,
			`data: {key: {{ $p | b64enc }}, url: {{ printf "x://a:%s@db" $p | b64enc }}}`),
		"web.yaml": podsWith("web", checksumOfSecret),
	})
	for _, live := range []string{
		"q83vEjRWeJCrze8SNFZ4kKvN7xI0VniQq83vEjRWeJA=", "z9Xk2LmPq7RtVw4YbNc8DfGh3JsA6eU1", "YWJj-by-hand", "YWJjZA",
	} {
		t.Run(live, func(t *testing.T) {
			i := install(t, files, `{"key": "`+live+`"}`)
			expectChanged(t, i.upgrade(two))
		})
	}
	i := install(t, files, `{"key": "it's odd"}`)
	if i.upgrade(two); i.key("key") != "it's odd" || i.key("url") != "x://a:it's odd@db" {
		t.Errorf("got %q", i.texts())
	}
}

func TestAPasswordOfAnotherLengthStaysInALineThatChanges(t *testing.T) {
	for _, line := range []string{
		"amqp://NOTE:%s@NOTE/", "NOTE:%s@tcp(NOTE)", "Host=NOTE;Password=%s;Db=NOTE", "host=NOTE password=%s",
		"NOTE:%s", `{'user':'NOTE','password':'%s','host':'NOTE'}`,
	} {
		t.Run(line, func(t *testing.T) {
			key := `{{ printf ("` + line + `" | replace "NOTE" .Values.note) ` +
				`(.Values.p | default (randAlphaNum 8)) | b64enc }}`
			files := chartOf(map[string]string{"all.yaml": secretWith("", "data:\n  key: "+key)})
			for _, password := range []string{"chosen", "Secret12-and-more"} {
				i := install(t, files, `{"note": "one", "p": "`+password+`"}`)
				want := strings.NewReplacer("NOTE", "second", "%s", password).Replace(line)
				if i.upgrade(two); i.key("key") != want {
					t.Errorf("got %q, want %q", i.key("key"), want)
				}
			}
		})
	}
}

func TestNoOtherSettingIsTakenForAPassword(t *testing.T) {
	for rendered, old := range map[string]string{
		"password=XXXXXXXX\nhost=two": "host=one",
		"host=b;password=XXXXXXXX":    "host=a",
		"a=2 db_key=XXXXXXXX":         "a=1 my_db_key=other",
		"x://b:XXXXXXXX@two":          "x://a@one",
		"x://c:XXXXXXXX@three":        "x://a:first@one,x://b:second@one",
	} {
		if got := fillFresh(rendered, old); got[0] != "" {
			t.Errorf("%q takes %q from %q", rendered, got[0], old)
		}
	}
}

func TestACertificateStaysWithAHookThatNoUpgradeRuns(t *testing.T) {
	const bundle, other = "guard/webhooks/a/clientConfig/caBundle", "other/data/ca.crt"
	for events, want := range map[string][]string{
		"pre-install":             {other},
		"pre-install,pre-upgrade": {"db/data/tls.crt", "db/data/tls.key", bundle, other},
	} {
		t.Run(events, func(t *testing.T) {
			i := install(t, chartOf(map[string]string{"all.yaml": `
{{ $ca := genCAWithKey "ca" 90 (genPrivateKey "ecdsa") }}
{{ $leaf := genSignedCert "web" nil (list .Values.note) 90 $ca }}
apiVersion: v1
kind: Secret
metadata: {name: db, annotations: {helm.sh/hook: "` + events + `"}}
data: {tls.crt: {{ $leaf.Cert | b64enc }}, tls.key: {{ $leaf.Key | b64enc }}}
---
apiVersion: v1
kind: Secret
metadata: {name: other}
data: {ca.crt: {{ (genCAWithKey "other" 90 (genPrivateKey "ecdsa")).Cert | b64enc }}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks: [{name: a, clientConfig: {caBundle: {{ $ca.Cert | b64enc }}}}]`}), one)
			expectChanged(t, i.upgrade(one), want...)
			expectChanged(t, i.step(two, Request{Now: time.Now().AddDate(0, 0, 61)}), want...)
		})
	}
}

// secretsNamed returns a chart with keys given as secret/key, which are generated, or as secret/key=text.
func secretsNamed(paths string) map[string]string {
	templates := map[string]string{}
	for path := range strings.FieldsSeq(paths) {
		name, key, _ := strings.Cut(path, "/")
		key, text, fixed := strings.Cut(key, "=")
		if !fixed {
			text = "{{ randAlphaNum 16 | quote }}"
		}
		file := name + ".yaml"
		if templates[file] == "" {
			templates[file] = "apiVersion: v1\nkind: Secret\nmetadata: {name: " + name + "}\nstringData:\n"
		}
		templates[file] += "  " + key + ": " + text + "\n"
	}
	return templates
}

func TestAPasswordFollowsARename(t *testing.T) {
	for name, c := range map[string]struct {
		before, after, values string
		// from has, for each key of after, the key of before whose text it has, or a dash.
		from string
	}{
		"of a Secret":       {"db/a db/b", "db-auth/a db-auth/b", `{"auth": {}}`, "db/a db/b"},
		"of a key":          {"db/pg-password=chosen", "db/password db/user=app", one, "db/pg-password -"},
		"to any name":       {"db/pass db/host=db", "db/token", one, "db/pass"},
		"of a release":      {"a/key a-cache/key", "b/key b-cache/key", one, "a/key a-cache/key"},
		"not of two":        {"a/key b/key", "c/key", one, "-"},
		"not to two":        {"a/key", "b/key c/key", one, "- -"},
		"not of two keys":   {"db/a db/b", "db/c", one, "-"},
		"not of what stays": {"a/key", "a/key b/key", one, "a/key -"},
		"not of a setting":  {"db/host=db.example.com", "db/token", one, "-"},
		"not of both":       {"a/one", "b/two", one, "-"},
		"not of a user":     {"db/bob", "db/carl", `{"users": {"carl": 1}}`, "-"},
		"not of a member":   {"user-bob/key", "user-carl/key", `{"users": [{"name": "carl"}]}`, "-"},
	} {
		t.Run(name, func(t *testing.T) {
			i := install(t, chartOf(secretsNamed(c.before)), one)
			origins := map[string]string{}
			for id, secret := range i.objects {
				for key, text := range KeysOf(secret) {
					origins[text] = id.Name + "/" + key
				}
			}
			former := maps.Clone(i.objects)
			i.files = chartOf(secretsNamed(c.after))
			i.step(c.values, Request{Former: former})
			var got []string
			for path := range strings.FieldsSeq(c.after) {
				path, _, _ = strings.Cut(path, "=")
				secret, key, _ := strings.Cut(path, "/")
				origin, found := origins[KeysOf(i.objects[manifest.NewID(manifest.Secret, "demo", secret)])[key]]
				if !found {
					origin = "-"
				}
				got = append(got, origin)
			}
			if strings.Join(got, " ") != c.from {
				t.Errorf("the texts are those of %q, want %q", got, c.from)
			}
		})
	}
}
