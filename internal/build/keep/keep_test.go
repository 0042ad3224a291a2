package keep

import (
	"errors"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	one, two = `{"note": "one"}`, `{"note": "second"}`
	// repeats has $p in a key, in a URL beside a value, in base64, and in a ConfigMap.
	repeats = `data:
  password: {{ $p | b64enc }}
  url: {{ printf "postgres://app:%s@db/%s" $p .Values.note | b64enc }}
  twice: {{ $p | b64enc | b64enc }}
  htpasswd: {{ htpasswd "admin" $p | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {plain: {{ $p | quote }}, encoded: {{ $p | b64enc | quote }}}
`
	checksumOfSecret = `sum: {{ include "app/templates/secret.yaml" . | sha256sum | quote }}`
)

func expectRepeats(t *testing.T, i *installation, note string) {
	t.Helper()
	password, texts := i.key("password"), i.texts()
	hash := strings.TrimPrefix(i.key("htpasswd"), "admin:")
	if i.key("url") != "postgres://app:"+password+"@db/"+note || i.key("twice") != encode(password) ||
		texts["settings/data/plain of ConfigMap"] != password ||
		texts["settings/data/encoded of ConfigMap"] != encode(password) ||
		bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) != nil {
		t.Errorf("not all repeats the password: %q", texts)
	}
}

func TestAPasswordStaysWhereverItIsRepeated(t *testing.T) {
	for _, expression := range []string{
		`randAlphaNum 24`, `randAlpha 12`, `randNumeric 6`, `randAscii 20`, `randBytes 24`, `uuidv4`,
		`.Values.password | default (randAlphaNum 24)`,
		`uuidv4 | replace "-" ""`, `randAlphaNum 24 | lower`, `randAlphaNum 32 | b64enc | trunc 20`,
		`randAlphaNum 32 | sha256sum`, `printf "%s%s" .Release.Name (randAlphaNum 8) | sha256sum | substr 0 30`,
		`printf "%s%s%s" (randAlpha 1) (randAlphaNum 20) (randNumeric 2)`,
		`print (randAlpha 8) (randNumeric 4) | shuffle`, `randInt 100000 999999 | toString`,
		`tpl "{{ randAlphaNum 16 }}" .`,
	} {
		t.Run(expression, func(t *testing.T) {
			template := secretWith("{{ $p := "+expression+" }}", repeats) +
				podsWith("web", `sum: {{ $p | sha256sum | quote }}`)
			i := install(t, chartOf(map[string]string{"all.yaml": template}), one)
			expectChanged(t, i.upgrade(two), "db/data/url")
			expectRepeats(t, i, "second")
		})
	}
}

func TestAPasswordThatIsBuiltInAnyOtherWayStays(t *testing.T) {
	for _, expression := range []string{
		`randBytes 16 | b64dec | printf "%x"`,
		`derivePassword 1 "long" (randAlphaNum 16) "a" "b" | b32enc`,
		`list (randAlpha 3) (randNumeric 3) (randAlpha 3) | join ""`,
	} {
		t.Run(expression, func(t *testing.T) {
			i := install(t, chartOf(map[string]string{"all.yaml": secretWith("{{ $p := "+expression+" }}", repeats)}),
				one)
			expectChanged(t, i.upgrade(two), "db/data/url")
			expectRepeats(t, i, "second")
		})
	}
}

func TestAValueIsFoundInItsOnlyKey(t *testing.T) {
	for name, c := range map[string]struct{ key, follows string }{
		"a URL": {`{{ printf "amqp://%s:%s@%s" .Values.note (randAlphaNum 16) .Values.note | b64enc }}`,
			"second"},
		"a suffix":        {`{{ print .Values.note (randAlphaNum 16) | b64enc }}`, "second"},
		"upper case":      {`{{ printf "%s-%s" .Values.note (randAlphaNum 16) | upper | b64enc }}`, "SECOND"},
		"an escaped word": {`{{ printf "x://a:%s@%s" (randBytes 24 | urlquery) .Values.note | b64enc }}`, "second"},
		"a file": {`{{ printf "a = %s\nname = %s\nb = %s\n" (uuidv4) .Values.note (uuidv4) | b64enc }}`,
			"second"},
		"JSON in base64": {`{{ printf "{%q: %q}" .Values.note (print "u:" (randAlphaNum 16) | b64enc) | b64enc }}`,
			"second"},
		"raw bytes":     {`{{ randBytes 32 }}`, ""},
		"a private key": {`{{ genPrivateKey "ecdsa" | b64enc }}`, ""},
		"a ciphertext":  {`{{ encryptAES "key" "text" | b64enc }}`, ""},
		"only a hash":   {`{{ htpasswd .Values.note (randAlphaNum 16) | b64enc }}`, "second"},
	} {
		t.Run(name, func(t *testing.T) {
			i := install(t, chartOf(map[string]string{"all.yaml": secretWith("", "data:\n  key: "+c.key)}), one)
			first := i.key("key")
			if i.upgrade(two); !strings.Contains(i.key("key"), c.follows) {
				t.Errorf("%q does not follow the values", i.key("key"))
			}
			if i.upgrade(one); i.key("key") != first {
				t.Errorf("got %q, want %q", i.key("key"), first)
			}
		})
	}
}

func TestEachUserKeepsTheirOwnPassword(t *testing.T) {
	i := install(t, chartOf(map[string]string{"all.yaml": secretWith("", `stringData:
  {{- range keys .Values.users }}
  {{ . }}: {{ randAlphaNum 16 | quote }}
  {{- end }}
  all: |
  {{- range keys .Values.users }}
    {{ . }}={{ randAlphaNum 16 }}
  {{- end }}`)}), `{"users": {"bob": 1, "dora": 1}}`)
	before := strings.Fields(i.key("all"))
	expectChanged(t, i.upgrade(`{"users": {"ann": 1, "bob": 1, "carl": 1, "dora": 1}}`),
		"db/data/all", "db/data/ann", "db/data/carl")
	after := strings.Fields(i.key("all"))
	if after[1] != before[0] || after[3] != before[1] || strings.Count(i.key("all"), before[0][len("bob="):]) != 1 {
		t.Errorf("got %q after %q", after, before)
	}
}

func TestAValueThatIsSetWinsAndOutlivesItsSetting(t *testing.T) {
	template := secretWith(`{{ $p := .Values.password | default (randAlphaNum 24) }}`, repeats)
	for _, chosen := range []string{"chosen", `it's "odd": {{ a }}`} {
		i := install(t, chartOf(map[string]string{"all.yaml": template}), one)
		i.upgrade(`{"note": "one", "password": "` + strings.ReplaceAll(chosen, `"`, `\"`) + `"}`)
		if i.key("password") != chosen {
			t.Errorf("got %q, want %q", i.key("password"), chosen)
		}
		expectChanged(t, i.upgrade(two), "db/data/url")
		expectRepeats(t, i, "second")
	}
}

func TestALiveValueAddsNothingToTheRender(t *testing.T) {
	const edited = "x\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}"
	template := secretWith("", "stringData:\n  password: {{ randAlpha 16 }}")
	i := install(t, chartOf(map[string]string{"all.yaml": template}), one)
	manifest.Map(i.objects[dbSecret], "stringData")["password"] = edited
	if i.upgrade(two); len(i.objects) != 1 || i.key("password") != edited {
		t.Errorf("got %q", i.texts())
	}
}

func TestAHashFollowsItsPassword(t *testing.T) {
	i := install(t, chartOf(map[string]string{
		"secret.yaml": secretWith("", `stringData: {line: {{ htpasswd "admin" .Values.note | quote }}}`),
		"web.yaml":    podsWith("web", checksumOfSecret),
	}), one)
	expectChanged(t, i.upgrade(one))
	expectChanged(t, i.upgrade(two), "db/data/line", annotation("web", "sum"))
	expectChanged(t, i.upgrade(two))
}

// twoSecrets has one helper generate three passwords, and the checksum of each Secret on a workload of its own.
func twoSecrets(t *testing.T) *installation {
	t.Helper()
	return install(t, chartOf(map[string]string{
		"_helpers.tpl": `{{ define "password" }}{{ randAlphaNum 16 | b64enc | quote }}{{ end }}`,
		"secret.yaml":  secretWith("", `data: {a: {{ include "password" . }}, b: {{ include "password" . }}}`),
		"other.yaml":   "apiVersion: v1\nkind: Secret\nmetadata: {name: cache}\ndata: {a: {{ include \"password\" . }}}",
		"pods.yaml": podsWith("web", checksumOfSecret) + podsWith("cron", `rollme: {{ randAlphaNum 16 | quote }}`) +
			podsWith("api", `sum: {{ include "app/templates/other.yaml" . | fromYaml | toYaml | sha256sum | quote }}`),
	}), one)
}

func TestAChecksumStaysAndRollmeDoesNot(t *testing.T) {
	expectChanged(t, twoSecrets(t).upgrade(two), annotation("cron", "rollme"))
}

func TestRegeneratingChangesOneKeyAndItsChecksum(t *testing.T) {
	i := twoSecrets(t)
	cluster := &installation{objects: i.objects}
	changed := i.step(one, Request{Regenerate: []Target{{Secret: dbSecret, Key: "b"}, {Secret: dbSecret, Key: "c"}}})
	expectChanged(t, changed, annotation("cron", "rollme"), "db/data/b", annotation("web", "sum"))
	if !i.result.Regenerated[0] || i.result.Regenerated[1] {
		t.Errorf("got %v, want only the first target", i.result.Regenerated)
	}

	served := Target{Secret: dbSecret, Key: "b", Regenerated: i.live}
	expectChanged(t, i.step(two, Request{Live: cluster.live, Regenerate: []Target{served}}),
		annotation("cron", "rollme"))
}

func TestRegeneratingTakesNothingFromARepeat(t *testing.T) {
	i := install(t, chartOf(map[string]string{"all.yaml": secretWith("{{ $p := randAlphaNum 24 }}", repeats)}), one)
	old := i.key("password")
	if i.step(one, Request{Regenerate: []Target{{Secret: dbSecret, Key: "password"}}}); i.key("password") == old {
		t.Error("the password is the old one")
	}
	expectRepeats(t, i, "one")
}

func TestRegeneratingInAChartThatLooksItsSecretUp(t *testing.T) {
	i := install(t, chartOf(map[string]string{"all.yaml": secretWith(
		`{{ $live := (lookup "v1" "Secret" .Release.Namespace "db").data }}`+
			`{{ if and .Release.IsUpgrade (not $live) }}{{ fail "give the password" }}{{ end }}`,
		`{{ if $live }}data: {{ toJson $live }}`+
			`{{ else }}data: {a: {{ uuidv4 | b64enc }}, b: {{ uuidv4 | b64enc }}}{{ end }}`,
	)}), one)
	expectChanged(t, i.step(one, Request{Regenerate: []Target{{Secret: dbSecret, Key: "a"}}}), "db/data/a")
}

func webhookChart(t *testing.T) *installation {
	t.Helper()
	return install(t, chartOf(map[string]string{
		"secret.yaml": secretWith(`{{ $ca := genCAWithKey "ca" 90 (genPrivateKey "ecdsa") }}`+
			`{{ $leaf := genSignedCert "web" nil (list .Values.note) 90 $ca }}`,
			`data: {tls.crt: {{ $leaf.Cert | b64enc }}, tls.key: {{ $leaf.Key | b64enc }}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks: [{name: a, clientConfig: {caBundle: {{ $ca.Cert | b64enc }}}}]`),
		"web.yaml": podsWith("web", checksumOfSecret),
	}), one)
}

func TestACertificateItsKeyAndItsBundleMoveTogether(t *testing.T) {
	all := []string{"db/data/tls.crt", "db/data/tls.key", "guard/webhooks/a/clientConfig/caBundle",
		annotation("web", "sum")}
	i := webhookChart(t)
	expectChanged(t, i.step(one, Request{Continues: true}))
	expectChanged(t, i.upgrade(one), all...)
	expectChanged(t, i.step(two, Request{Continues: true}), all...)
	expectChanged(t, i.step(two, Request{Continues: true, Now: time.Now().AddDate(0, 0, 61)}), all...)

	guard := manifest.ID{Group: manifest.AdmissionGroup, Kind: "ValidatingWebhookConfiguration", Namespace: "demo",
		Name: "guard"}
	i.objects[guard] = webhookChart(t).objects[guard]
	expectChanged(t, i.step(two, Request{Continues: true}), all...)
}

func TestWhatContinuesRestartsOnlyForAChange(t *testing.T) {
	i := install(t, chartOf(map[string]string{"all.yaml": podsWith("web",
		`a: {{ randAlphaNum 5 | quote }}, b: {{ now | quote }}, c: "{{ .Release.Revision }}", `+
			`d: {{ uuidv4 | sha1sum | quote }}`,
	) + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {id: {{ .Values.note }}-{{ uuidv4 }}}"}), one)
	i.upgrade(one)
	expectChanged(t, i.step(one, Request{Continues: true}))
	expectChanged(t, i.step(two, Request{Continues: true}), "settings/data/id",
		annotation("web", "a"), annotation("web", "b"), annotation("web", "c"), annotation("web", "d"))
}

func TestWhatContinuesKeepsThePodsOfItsInstallOrUpgrade(t *testing.T) {
	i := install(t, chartOf(map[string]string{"all.yaml": secretWith("", "") + podsWith("web",
		`found: "{{ not (empty (lookup "v1" "Secret" .Release.Namespace "db")) }}", `+
			`upgrade: "{{ .Release.IsUpgrade }}"`,
	)}), one)
	expectChanged(t, i.step(one, Request{Continues: true}))
	expectChanged(t, i.upgrade(one), annotation("web", "found"), annotation("web", "upgrade"))
	expectChanged(t, i.step(one, Request{Continues: true}))
}

func TestAStoredSecretStandsInForAMissingOne(t *testing.T) {
	i := twoSecrets(t)
	expectChanged(t, i.step(two, Request{Live: (&installation{}).live, Stored: i.live}), annotation("cron", "rollme"))
}

func TestAFailedReadIsAnError(t *testing.T) {
	i, refused := twoSecrets(t), errors.New("refused")
	failing := func(string, manifest.ID) (manifest.Fields, error) { return nil, refused }
	if _, err := i.try(two, Request{Live: failing, Stored: i.live}); !errors.Is(err, refused) {
		t.Errorf("got %v, want the error of the read", err)
	}
}

func TestAChartThatGeneratesNothingIsRenderedOnceAndReadsNothing(t *testing.T) {
	template := secretWith("", `stringData: {a: {{ .Values.note | sha256sum | quote }}}`) + podsWith("web", "a: b")
	i := install(t, chartOf(map[string]string{"all.yaml": template}), one)
	failing := func(string, manifest.ID) (manifest.Fields, error) { return nil, errors.New("it was read") }
	for _, continues := range []bool{false, true} {
		if i.step(two, Request{Live: failing, Continues: continues}); i.renders != 1 {
			t.Errorf("got %d renders", i.renders)
		}
	}
}
