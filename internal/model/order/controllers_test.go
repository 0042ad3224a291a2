package order_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAControllerIsKnownByItsRightToTheStatus(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io/v1"
	allowed := func(groups, resources, verbs string) component {
		return of("rbac",
			object(rbac, "ClusterRole", "role",
				"rules: [{apiGroups: ["+groups+"], resources: ["+resources+"], verbs: ["+verbs+"]}]"),
			object(rbac, "ClusterRoleBinding", "binding",
				"roleRef: {kind: ClusterRole, name: role}, subjects: [{kind: ServiceAccount, namespace: ns, name: sa}]"))
	}
	running := func(name string) component { return of(name, deployment("ns/"+name, name, "serviceAccountName: sa")) }
	status, all := allowed("example.com", "widgets/status", "patch"), allowed("example.com", `"*"`, `"*"`)
	for name, c := range map[string]struct {
		phases phases
		want   int
	}{
		"a role of an earlier phase":   {phases{{status}, {running("a")}}, 1},
		"the first of two":             {phases{{status, running("a")}, {running("b")}}, 0},
		"another account":              {phases{{status}, {of("a", server)}}, -1},
		"a reader":                     {phases{{allowed("example.com", "widgets/status", "get"), running("a")}}, -1},
		"a user of the resource":       {phases{{allowed("example.com", "widgets", "patch"), running("a")}}, -1},
		"an administrator":             {phases{{of("crd", crd), allowed(`"*"`, `"*"`, `"*"`), running("a")}}, -1},
		"the group of the bundle's":    {phases{{of("crd", crd)}, {all, running("a")}}, 1},
		"the group of an outside kind": {phases{{all, running("a")}}, -1},
	} {
		found := c.phases.plan(t).ControllerPhase(schema.GroupKind{Group: "example.com", Kind: "Widget"}, "widgets")
		NewWithT(t).Expect(found).To(Equal(c.want), name)
	}
}
