package rbac

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// rbacObject has the fields of roles and of bindings.
type rbacObject struct {
	Rules           []rbacv1.PolicyRule     `json:"rules"`
	AggregationRule *rbacv1.AggregationRule `json:"aggregationRule"`
	RoleRef         rbacv1.RoleRef          `json:"roleRef"`
	Subjects        []rbacv1.Subject        `json:"subjects"`
}

var roleResources = map[string]schema.GroupResource{
	"Role": rbacv1.Resource("roles"), "ClusterRole": rbacv1.Resource("clusterroles"),
}

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}},
	{Verbs: []string{"*"}, NonResourceURLs: []string{"*"}},
}

func parseRBAC(data []byte) (object rbacObject) {
	_ = json.Unmarshal(data, &object) // A field of the wrong type is the preflight's to report.
	return object
}

// grants adds what Kubernetes asks of whoever writes a role or a binding: to hold all that it grants, or else to be
// allowed to escalate or bind.
func (c *collector) grants(ctx context.Context) {
	for step := range c.Plan.InOrder() {
		if step.ID.Group != rbacv1.GroupName {
			continue
		}
		object := parseRBAC(step.JSON)
		need := Need{Namespace: step.ID.Namespace, GrantedIn: step.ID.Namespace}
		if resource, isRole := roleResources[step.ID.Kind]; isRole {
			need.Verb, need.Resource, need.Name, need.Unless = "escalate", resource, step.ID.Name, object.Rules
			if object.AggregationRule != nil {
				need.Unless = everything
			}
		} else {
			need.Verb, need.Resource, need.Name = "bind", roleResources[object.RoleRef.Kind], object.RoleRef.Name
			need.Unless = c.rulesOf(ctx, object.RoleRef, step.ID.Namespace)
		}
		if len(need.Unless) > 0 {
			c.needs = append(c.needs, need)
		}
	}
}

// rulesOf returns none for a role that the ServiceAccount cannot read. The server then judges its binding.
func (c *collector) rulesOf(ctx context.Context, role rbacv1.RoleRef, namespace string) []rbacv1.PolicyRule {
	id := manifest.ID{Group: rbacv1.GroupName, Kind: role.Kind, Name: role.Name}
	if role.Kind == "Role" {
		id.Namespace = namespace
	}
	if step := c.Plan.Steps[id]; step != nil {
		return parseRBAC(step.JSON).Rules
	}
	kind := c.cluster.Kind(id.GroupKind())
	if kind == nil || id.Name == "" {
		return nil
	}
	fields, _ := c.cluster.Get(ctx, kind.Ref("v1", id))
	data, _ := json.Marshal(fields) // It was decoded from JSON.
	return parseRBAC(data).Rules
}

// Blocks reports whether a rollout cannot do without one of the permissions. It may yet get those of a namespace in
// which it can, and does, bind a role to the ServiceAccount itself.
func (needs Needs) Blocks(p *order.Plan, account string) bool {
	extended := map[string]bool{}
	for id, step := range p.Steps {
		isAccount := func(s rbacv1.Subject) bool {
			return s.Kind == rbacv1.ServiceAccountKind &&
				"system:serviceaccount:"+cmp.Or(s.Namespace, id.Namespace)+":"+s.Name == account
		}
		if id.Group == rbacv1.GroupName && slices.ContainsFunc(parseRBAC(step.JSON).Subjects, isAccount) {
			extended[id.Namespace] = true
		}
	}
	return slices.ContainsFunc(needs, func(n Need) bool {
		return !n.Optional && (n.Resource.Group == rbacv1.GroupName || !extended[""] && !extended[n.Namespace])
	})
}
