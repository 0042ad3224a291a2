// Package join lists a cluster on a hub, with a ServiceAccount that has only the rights that the hub needs there, and
// takes it off again.
package join

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/operator"
)

// Needs is what the hub does in a member, besides writing bundles.
type Needs struct {
	// Operator installs and upgrades the operator.
	Operator bool
	// Copies have their namespace in the member. One without a name stands for all of its kind there.
	Copies []v1alpha1.FleetCopy
	// Accounts are those that bundles run as. The member's admission policy asks for the right to impersonate them.
	Accounts []v1alpha1.ObjectReference
}

// selecting returns the fleets that have a cluster of a namespace, with the given labels, as a member.
func selecting(fleets []v1alpha1.PlatformFleet, namespace string, set labels.Set) []v1alpha1.PlatformFleet {
	return slices.DeleteFunc(slices.Clone(fleets), func(fleet v1alpha1.PlatformFleet) bool {
		return fleet.Spec.Clusters.Namespace != namespace || !content.Matches(fleet.Spec.Clusters.Selector, set)
	})
}

// with adds what fleets need of a member, and what it takes to change or remove what its records say that it has.
func (n Needs) with(fleets []v1alpha1.PlatformFleet, records []v1alpha1.PlatformFleetMember, m memberFacts) Needs {
	n.Operator = n.Operator || !m.served // Only a fleet that installs the operator is of any use there.
	n.Copies, n.Accounts = slices.Clone(n.Copies), slices.Clone(n.Accounts)
	// To change the account of a bundle takes the right to the old one too.
	addRunning := func(bundle string) {
		if running, found := m.accounts[bundle]; found {
			n.Accounts = append(n.Accounts, *cmp.Or(running, &m.operator))
		}
	}
	for _, fleet := range fleets {
		n.Operator = n.Operator || fleet.Spec.Operator != nil
		for _, c := range fleet.Spec.Copy {
			c.ToNamespace = cmp.Or(c.ToNamespace, fleet.Spec.Clusters.Namespace)
			n.Copies = append(n.Copies, c)
		}
		n.Accounts = append(n.Accounts, *cmp.Or(fleet.Spec.Bundle.ServiceAccountRef, &m.operator))
		addRunning(fleet.Name)
	}
	for _, record := range records {
		addRunning(record.Spec.Fleet)
		for _, copied := range record.Status.Applied.Copies {
			if parts := strings.Split(copied, "/"); len(parts) == 3 {
				n.Copies = append(n.Copies, v1alpha1.FleetCopy{Kind: parts[0], ToNamespace: parts[1], Name: parts[2]})
			}
		}
	}
	if len(n.Accounts) == 0 {
		n.Accounts = append(n.Accounts, m.operator)
	}
	return n
}

// rules returns the rules of a ClusterRole under "", and those of a Role under its namespace.
func (n Needs) rules() map[string][]rbacv1.PolicyRule {
	rules := map[string][]rbacv1.PolicyRule{}
	add := func(namespace, resource, name string, verbs ...string) {
		rule := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{resource}, Verbs: verbs}
		if name != "" {
			rule.ResourceNames = []string{name}
		}
		same := func(r rbacv1.PolicyRule) bool { return r.String() == rule.String() }
		if !slices.ContainsFunc(rules[namespace], same) {
			rules[namespace] = append(rules[namespace], rule)
		}
	}
	rules[""] = []rbacv1.PolicyRule{{
		APIGroups: []string{v1alpha1.GroupVersion.Group}, Resources: []string{"platformbundles"},
		Verbs: []string{"get", "list", "watch", "create", "update", "patch", "delete"},
	}, {
		APIGroups: []string{"coordination.k8s.io"}, Resources: []string{"leases"},
		ResourceNames: []string{operator.Name}, Verbs: []string{"list"},
	}}
	add("", "namespaces", metav1.NamespaceSystem, "get")
	// A cluster often joins before its fleet exists, and the namespace holds only what hubs put there.
	add(v1alpha1.IntermediateNamespace, "secrets", "", "get", "create", "update")
	for _, account := range n.Accounts {
		add(account.Namespace, "serviceaccounts", account.Name, "impersonate")
	}
	for _, c := range n.Copies {
		resource := strings.ToLower(c.Kind) + "s"
		add(c.ToNamespace, resource, "", "create") // RBAC cannot know the name of an object that is posted.
		add(c.ToNamespace, resource, c.Name, "get", "update", "delete")
	}
	if n.Operator {
		rules[""] = append(rules[""], operator.Rights()...)
	}
	return rules
}

// Describe lists the rights in words, each of which completes "The hub may".
func (n Needs) Describe() []string {
	accounts, copies := map[string]bool{}, map[string]bool{}
	for _, account := range n.Accounts {
		accounts[account.Namespace+"/"+account.Name] = true
	}
	for _, c := range n.Copies {
		copies[c.Kind+" "+c.ToNamespace+"/"+cmp.Or(c.Name, "*")] = true
	}
	list := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }
	rights := []string{
		"keep intermediate CAs in namespace " + v1alpha1.IntermediateNamespace,
		"write bundles that run as " + list(accounts),
	}
	if len(copies) > 0 {
		rights = append(rights, "copy "+list(copies))
	}
	if n.Operator {
		rights = append(rights, "install and upgrade the operator")
	}
	return rights
}
