package order

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// grant is a rule that a workload of some phase holds through its ServiceAccount.
type grant struct {
	rbacv1.PolicyRule
	phase int
}

// ControllerPhase returns the first phase with a workload that may write a custom resource's status, or -1. A right to
// every API group is no sign of a controller, and nor is one to a whole group whose CRD the bundle does not bring.
func (p *Plan) ControllerPhase(kind schema.GroupKind, plural string) int {
	resources := []string{plural + "/status"}
	if p.Definitions[kind] != nil {
		resources = append(resources, "*/status", "*")
	}
	first := -1
	for _, g := range p.grants() {
		writes := hasAny(g.Verbs, "update", "patch", "*") && hasAny(g.APIGroups, kind.Group)
		if writes && hasAny(g.Resources, resources...) && (first < 0 || g.phase < first) {
			first = g.phase
		}
	}
	return first
}

func hasAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(one string) bool { return slices.Contains(list, one) })
}

func (p *Plan) findGrants() (grants []grant) {
	users := map[manifest.ID][]int{}
	for id, step := range p.Steps {
		if step.Pod != nil && id.Group != manifest.Job.Group {
			name := manifest.Text(manifest.PodTemplate(step.Fields()), "spec", "serviceAccountName")
			user := account(id.Namespace, cmp.Or(name, "default"))
			users[user] = append(users[user], step.Phase)
		}
	}
	for id, binding := range p.Steps {
		if binding.Tier != TierBindings || p.Steps[binding.Uses[0]] == nil {
			continue
		}
		var phases []int
		for _, subject := range manifest.Maps(binding.Fields(), "subjects") {
			if manifest.Text(subject, "kind") == rbacv1.ServiceAccountKind {
				namespace := cmp.Or(manifest.Text(subject, "namespace"), id.Namespace)
				phases = append(phases, users[account(namespace, manifest.Text(subject, "name"))]...)
			}
		}
		var role rbacv1.Role
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(p.Steps[binding.Uses[0]].Fields(), &role)
		if err != nil || len(phases) == 0 {
			continue // Preflight names a malformed role.
		}
		for _, rule := range role.Rules {
			grants = append(grants, grant{PolicyRule: rule, phase: slices.Min(phases)})
		}
	}
	return grants
}

func account(namespace, name string) manifest.ID {
	return manifest.ID{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
}
