// Package rbac finds, before the first write, every permission that a ServiceAccount lacks for a rollout. It is there
// for the message: the API server enforces each request whatever is found here.
package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Rollout is what a ServiceAccount is about to do.
type Rollout struct {
	Plan *order.Plan
	// Exists reports whether an object is there already.
	Exists func(manifest.ID) bool
	// Held lists the objects that are deleted unless the plan has them.
	Held []manifest.ID
	// References are the ConfigMaps and Secrets that were read, and Authority is the user's own CA, if any.
	References []manifest.ID
	Authority  *v1alpha1.ObjectReference
}

// Need is one permission.
type Need struct {
	Verb            string
	Resource        schema.GroupResource
	Namespace, Name string
	// Optional means that the rollout itself can do without.
	Optional bool
	// Unless are rules that serve as well, if the ServiceAccount holds them all in GrantedIn.
	Unless    []rbacv1.PolicyRule
	GrantedIn string
}

// collector lists a rollout's needs.
type collector struct {
	Rollout
	cluster *kube.Cluster
	needs   Needs
}

func (c *collector) collect() {
	for _, phase := range c.Plan.Phases {
		for _, step := range phase.Steps {
			if !step.Unresolved && !step.Shared {
				c.object(step)
			}
		}
		for _, component := range phase.Components {
			if namespace, _ := component.HelmRecords(); component.Takeover != "" {
				c.add(manifest.NewID(manifest.Secret, namespace, ""), false, "list", "patch")
			}
			for _, hook := range component.Hooks {
				c.add(hook.ID, false, "get", "create", "patch", "delete")
				if hooks.Runs(hook.ID) {
					c.watch(hook.ID)
				}
			}
		}
	}
	for _, id := range c.Held {
		if c.Plan.Steps[id] == nil {
			c.add(id, false, "get", "delete")
		}
	}
	for _, id := range c.References {
		c.add(id, true, "list", "watch")
	}
	c.certificates()
}

func (c *collector) object(step *order.Step) {
	id := step.ID
	exists := c.Exists(id)
	if id.Is(manifest.Namespace) {
		exists = c.cluster.Watches.Namespace(id.Name) != nil
		if exists && (step.Placeholder || order.IsBareNamespace(step.Object)) {
			return
		}
	} else if !id.Is(manifest.CRD) {
		c.watch(id)
	}
	c.add(id, false, "get", "patch")
	if !exists || !id.Is(manifest.Namespace) {
		c.add(id, exists, "create")
	}
	if !order.Protected(id) {
		c.add(id, true, "delete")
	}
}

func (c *collector) certificates() {
	secret := func(id manifest.ID) {
		c.add(id, false, "get")
		c.add(id, true, "list", "watch")
	}
	if c.Authority != nil && len(c.Plan.Certificates) > 0 {
		secret(manifest.NewID(manifest.Secret, c.Authority.Namespace, c.Authority.Name))
	}
	for _, certificate := range c.Plan.Certificates {
		if certificate.Mesh { // Only a rotation needs to see what istiod hands out.
			c.add(c.Plan.RootConfigMap(certificate.Secret), true, "get", "list", "watch")
		}
		if certificate.Issuer.Name != "" {
			secret(certificate.Issuer)
		}
		for _, target := range certificate.InjectInto {
			id := manifest.ID{Group: manifest.Injectable[target.Kind].Group, Kind: target.Kind, Name: target.Name}
			if c.Plan.Steps[id] == nil {
				c.add(id, false, "get", "list", "watch", "patch")
			}
		}
	}
}

// watch asks for the collection: a watch by label names no object.
func (c *collector) watch(id manifest.ID) {
	id.Name = ""
	c.add(id, true, "list", "watch")
}

func (c *collector) add(id manifest.ID, optional bool, verbs ...string) {
	resource := schema.GroupResource{Group: id.Group}
	if definition := c.Plan.Definitions[id.GroupKind()]; definition != nil {
		resource.Resource = definition.Definition.Plural
	} else if kind := c.cluster.Kind(id.GroupKind()); kind != nil {
		resource.Resource = kind.Plural
	} else {
		return
	}
	for _, verb := range verbs {
		c.needs = append(c.needs,
			Need{Verb: verb, Resource: resource, Namespace: id.Namespace, Name: id.Name, Optional: optional})
	}
}

// Needs is a list of permissions.
type Needs []Need
