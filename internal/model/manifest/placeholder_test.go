package manifest

import (
	"testing"

	"sigs.k8s.io/yaml"
)

func TestPlaceholders(t *testing.T) {
	const secret, rbac = "apiVersion: v1, kind: Secret, ", "apiVersion: rbac.authorization.k8s.io/v1, "
	for text, want := range map[string]bool{
		secret + `data: {a: ""}`:                               true,
		secret + `data: {a: Cg==}`:                             true,
		secret + `data: {a: YQ==}`:                             false,
		secret + `data: {a: e30=}`:                             false,
		secret + `data: {.dockerconfigjson: e30=}`:             true,
		`apiVersion: v1, kind: ConfigMap, data: {a: "\n"}`:     true,
		`apiVersion: v1, kind: ConfigMap, data: {a: Cg==}`:     false,
		`metadata: {annotations: {a: ""}}`:                     true,
		`metadata: {labels: {a: ""}}`:                          false,
		`spec: {servers: [{name: a, token: ""}]}`:              true,
		`spec: {enabled: false, size: 0, options: {}, to: []}`: false,
		`apiVersion: v1, kind: Endpoints, subsets: []`:         true,
		rbac + `kind: Role, rules: []`:                         false,
		rbac + `kind: Role, rules: [{apiGroups: [""]}]`:        false,
	} {
		var object Fields
		if err := yaml.Unmarshal([]byte("{"+text+"}"), &object); err != nil {
			t.Fatal(err)
		}
		if got := HasPlaceholder(object); got != want {
			t.Errorf("HasPlaceholder(%s) = %t", text, got)
		}
	}
}
