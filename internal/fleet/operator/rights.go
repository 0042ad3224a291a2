package operator

import rbacv1 "k8s.io/api/rbac/v1"

// Rights are the rules of a ClusterRole under which Ensure works, whatever the values. They name each object, but they
// lead to all rights, since the operator has those.
func Rights() []rbacv1.PolicyRule {
	manage := []string{"get", "create", "patch", "delete"}
	grant := []string{"get", "create", "patch", "delete", "bind", "escalate"}
	keep := []string{"get", "create", "patch"}
	rule := func(verbs []string, group string, resources []string, suffixes ...string) rbacv1.PolicyRule {
		r := rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{group}, Resources: resources}
		for _, suffix := range suffixes {
			r.ResourceNames = append(r.ResourceNames, Name+suffix)
		}
		return r
	}
	clusterRoles := []string{"", "-metrics-reader"}
	roles := []string{"", "-events", "-impersonate"}
	return []rbacv1.PolicyRule{
		{Verbs: keep, APIGroups: []string{""}, Resources: []string{"namespaces"}, ResourceNames: []string{Namespace}},
		{
			Verbs: keep, APIGroups: []string{"apiextensions.k8s.io"}, Resources: []string{"customresourcedefinitions"},
			ResourceNames: []string{
				"platformbundles.platformbundle.io", "platformfleets.platformbundle.io",
				"platformfleetmembers.platformbundle.io",
			},
		},
		rule(manage, "", []string{"serviceaccounts"}, ""),
		rule(manage, "", []string{"configmaps"}, "-ca", "-dashboard", "-objects"),
		rule(manage, "", []string{"secrets"}, "-mirrors", "-providers"),
		rule(manage, "", []string{"services"}, "-metrics"),
		rule(manage, "apps", []string{"deployments"}, ""),
		rule(manage, "policy", []string{"poddisruptionbudgets"}, ""),
		rule(manage, "monitoring.coreos.com", []string{"servicemonitors", "prometheusrules"}, ""),
		rule(manage, "admissionregistration.k8s.io",
			[]string{"validatingadmissionpolicies", "validatingadmissionpolicybindings"},
			"", "-fleets", "-fleet-members"),
		rule(grant, rbacv1.GroupName, []string{"clusterroles"}, clusterRoles...),
		rule(manage, rbacv1.GroupName, []string{"clusterrolebindings"}, clusterRoles...),
		rule(grant, rbacv1.GroupName, []string{"roles"}, roles...),
		rule(manage, rbacv1.GroupName, []string{"rolebindings"}, roles...),
	}
}
