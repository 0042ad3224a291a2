package gitops_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestGeneratedValuesGoOnFollowingGit(t *testing.T) {
	for _, test := range []struct{ kind, generator, sync, namespace string }{
		{"ConfigMap", "configMapGenerator", "", "shop"},
		{"Secret", "secretGenerator", "", "shop"},
		{"ConfigMap", "configMapGenerator", "targetNamespace: shop, commonMetadata: {labels: {team: a}}", "old"},
	} {
		t.Run(test.kind+" in "+test.namespace, func(t *testing.T) {
			c := newCheckout(t, sources+kustomization("app", test.sync)+
				strings.Replace(release("web", "valuesFrom: [{kind: "+test.kind+", name: settings}]"), "-- ", "-- app/", 1)+`-- app/kustomization.yaml --
namespace: `+test.namespace+`
resources: [web-release.yaml]
configurations: [names.yaml]
`+test.generator+`: [{name: settings, files: [values.yaml]}]
-- app/names.yaml --
nameReference: [{kind: `+test.kind+`, version: v1, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]
-- app/values.yaml --
size: small
`)
			imported := c.importing("flux", ".", 0)
			c.Expect(valuesOf(c.rendered(imported)["ConfigMap shop/web-values"])).To(
				MatchJSON(`{"replicas": 1, "size": "small"}`))
			must(0, os.WriteFile(filepath.Join(c.dir, "app/values.yaml"), []byte("size: large"), 0o600))
			c.Expect(valuesOf(c.rendered(imported)["ConfigMap shop/web-values"])).To(
				MatchJSON(`{"replicas": 1, "size": "large"}`))
		})
	}
}

func TestGeneratedVariablesThatWouldNotFollowGitAreListed(t *testing.T) {
	for options, status := range map[string]int{"{}": 1, "{disableNameSuffixHash: true}": 0} {
		inner := kustomization("app", "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}")
		c := newCheckout(t, sources+kustomization("root", "")+strings.Replace(inner, "-- ", "-- root/", 1)+
			configMap("app/a.yaml", "a", "${mode}")+`-- root/kustomization.yaml --
namespace: shop
resources: [app-sync.yaml]
configurations: [names.yaml]
configMapGenerator: [{name: vars, literals: [mode=fast], options: `+options+`}]
-- root/names.yaml --
nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{kind: Kustomization, path: spec/postBuild/substituteFrom/name}]}]
`)
		imported := c.importing("flux", ".", status)
		listed := strings.Contains(imported.stdout+imported.stderr, "varsFrom will not follow")
		c.Expect(listed).To(Equal(status == 1), options)
	}
}

func TestATargetPathWinsOverValuesWhereItDoesInFlux(t *testing.T) {
	const stored = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {text: stored, values.yaml: 'db: {port: 1}'}}"
	const file = "{kind: ConfigMap, name: a}, "
	at := func(path string) string {
		return "{kind: ConfigMap, name: a, valuesKey: text, targetPath: " + path + "}, "
	}
	for name, test := range map[string]struct{ from, values, want string }{
		"in a mapping":           {at("db.user"), "db: {user: inline}", `"db": {"user": "stored"}`},
		"at the top":             {at("user"), "user: inline", `"user": "inline"`},
		"in a mapping of a file": {file + at("db.user"), "db: {user: inline}", `"db": {"port": 1, "user": "inline"}`},
		"where values has no key": {file + at("db.user"), "db: {host: inline}",
			`"db": {"port": 1, "host": "inline", "user": "stored"}`},
		"in a mapping of an earlier path": {
			at("db.user") + at("db.host"), "db: {user: inline, host: inline}", `"db": {"user": "stored", "host": "inline"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t, sources+"-- a.yaml --\n"+stored+"\n"+
				release("web", "valuesFrom: ["+test.from+"], values: {"+test.values+"}"))
			objects := c.rendered(c.importing("flux", ".", 0))
			c.Expect(valuesOf(objects["ConfigMap shop/web-values"])).To(MatchJSON(`{"replicas": 1, ` + test.want + "}"))
		})
	}
}
