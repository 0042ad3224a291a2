package rbac

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

func need(verb, resource, namespace, name string) Need {
	return Need{Verb: verb, Resource: schema.ParseGroupResource(resource), Namespace: namespace, Name: name}
}

// planOf returns a plan of one phase, with RBAC objects that are given without their apiVersion.
func planOf(t *testing.T, objects ...string) *order.Plan {
	t.Helper()
	phase := &order.Phase{}
	p := &order.Plan{Phases: []*order.Phase{phase}, Steps: map[manifest.ID]*order.Step{}}
	for _, text := range objects {
		documents, err := manifest.Decode("rbac.yaml", []byte("{apiVersion: rbac.authorization.k8s.io/v1, "+text+"}"))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		object, err := manifest.NewObject(documents[0].Origin, documents[0].Fields)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		step := &order.Step{Object: object}
		phase.Steps, p.Steps[object.ID] = append(phase.Steps, step), step
	}
	return p
}

func TestNeedsAreWordedAsRules(t *testing.T) {
	g := NewWithT(t)
	needs := Needs{
		need("patch", "secrets", "web", "a"), need("get", "secrets", "web", "a"), need("get", "secrets", "web", "b"),
		need("get", "deployments.apps", "web", "a"), need("patch", "deployments.apps", "web", "a"),
		need("list", "pods", "web", ""), need("create", "namespaces", "", "web"),
	}
	const want = "cluster-wide: create on namespaces; in namespace web: get,patch on deployments.apps, secrets and list on pods"
	g.Expect(needs.String()).To(Equal(want))
	slices.Reverse(needs)
	g.Expect(needs.String()).To(Equal(want))

	needs[0].Unless = everything
	g.Expect(needs.String()).To(HavePrefix(want + " (in place of escalate and bind"))
}

func TestANeedBlocksUnlessTheBundleMayGrantIt(t *testing.T) {
	binding := func(kind, namespace, subject string) string {
		return fmt.Sprintf("kind: %s, metadata: {name: b, namespace: %q}, subjects: [{%s}]", kind, namespace, subject)
	}
	const self = "kind: ServiceAccount, namespace: ops, name: installer"
	inWeb, optional := need("get", "secrets", "web", "a"), need("list", "secrets", "web", "")
	optional.Optional = true
	for name, c := range map[string]struct {
		need    Need
		binding string
		blocks  bool
	}{
		"optional":                   {optional, binding("RoleBinding", "db", self), false},
		"bound there":                {inWeb, binding("RoleBinding", "web", self), false},
		"bound everywhere":           {inWeb, binding("ClusterRoleBinding", "", self), false},
		"bound elsewhere":            {inWeb, binding("RoleBinding", "db", self), true},
		"a user of that name":        {inWeb, binding("RoleBinding", "web", "kind: User, namespace: ops, name: installer"), true},
		"a namesake there":           {inWeb, binding("RoleBinding", "web", "kind: ServiceAccount, name: installer"), true},
		"in its own namespace":       {need("get", "secrets", "ops", "a"), binding("RoleBinding", "ops", "kind: ServiceAccount, name: installer"), false},
		"cluster-wide":               {need("create", "namespaces", "", "web"), binding("RoleBinding", "web", self), true},
		"needed to make the binding": {need("create", "rolebindings."+rbacv1.GroupName, "web", "b"), binding("RoleBinding", "web", self), true},
	} {
		NewWithT(t).Expect(Needs{c.need}.Blocks(planOf(t, c.binding), "system:serviceaccount:ops:installer")).
			To(Equal(c.blocks), name)
	}
}

func TestRolesAndBindingsNeedWhatTheyGrant(t *testing.T) {
	const rules = "rules: [{verbs: [get], apiGroups: [''], resources: [pods]}]"
	c := &collector{Rollout: Rollout{Plan: planOf(t,
		"kind: Role, metadata: {name: reader, namespace: web}, "+rules,
		"kind: Role, metadata: {name: empty, namespace: web}",
		"kind: ClusterRole, metadata: {name: sum}, aggregationRule: {}, "+rules,
		"kind: RoleBinding, metadata: {name: a, namespace: web}, roleRef: {kind: Role, name: reader}",
		"kind: RoleBinding, metadata: {name: b, namespace: db}, roleRef: {kind: ClusterRole, name: sum}",
	)}}
	c.grants(t.Context())
	pods := []rbacv1.PolicyRule{{Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"pods"}}}
	roles, clusterRoles := rbacv1.Resource("roles"), rbacv1.Resource("clusterroles")
	NewWithT(t).Expect(c.needs).To(Equal(Needs{
		{Verb: "escalate", Resource: roles, Namespace: "web", Name: "reader", Unless: pods, GrantedIn: "web"},
		{Verb: "escalate", Resource: clusterRoles, Name: "sum", Unless: everything},
		{Verb: "bind", Resource: roles, Namespace: "web", Name: "reader", Unless: pods, GrantedIn: "web"},
		{Verb: "bind", Resource: clusterRoles, Namespace: "db", Name: "sum", Unless: pods, GrantedIn: "db"},
	}))
}

func TestOnlyWhatTheRulesDoNotAllowIsPutToTheServer(t *testing.T) {
	rule := func(verb, resource string, names ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{Verbs: []string{verb}, APIGroups: []string{""}, Resources: []string{resource}, ResourceNames: names}
	}
	r := &reviewer{rules: map[string][]rbacv1.PolicyRule{
		"web": {rule("get", "secrets", "a"), rule("get", "namespaces"), rule("*", "pods")}, "db": nil,
	}}
	escalate := func(unless rbacv1.PolicyRule) Need {
		return Need{Verb: "escalate", Resource: rbacv1.Resource("roles"), Namespace: "web", GrantedIn: "web", Unless: []rbacv1.PolicyRule{unless}}
	}
	met := Needs{need("get", "secrets", "web", "a"), need("get", "namespaces", "", "web"), escalate(rule("delete", "pods"))}
	doubts := []Needs{
		{need("get", "secrets", "web", "b"), need("get", "secrets", "web", "c")},
		{need("get", "secrets", "db", "a")},
		{need("get", "namespaces", "", "db")},
		{escalate(rule("get", "secrets"))},
	}
	NewWithT(t).Expect(r.doubts(t.Context(), append(met, slices.Concat(doubts...)...))).To(Equal(doubts))
}
