package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Kind is a kind that the cluster knows.
type Kind struct {
	manifest.Definition
	// CRD is the CRD that defines the kind, if any. It may not be established, or may be on its way out.
	CRD *live.Object
}

// Kind looks a kind up without a request, and returns nil if it is unknown. CRDs come from their watch, so a new kind
// is usable the moment it is established. It needs Sync.
func (c *Cluster) Kind(kind schema.GroupKind) *Kind {
	if crd := c.Watches.CRD(kind); crd != nil {
		return &Kind{Definition: *crd.Definition, CRD: crd}
	}
	return c.DiscoveredKind(kind)
}

// DiscoveredKind is Kind for a cluster that has no watches. It needs Discover.
func (c *Cluster) DiscoveredKind(kind schema.GroupKind) *Kind {
	return c.discovery.latest.Load().kinds[kind]
}

// Serves reports whether the kind is known and has the version.
func (k *Kind) Serves(version string) bool { return k != nil && slices.Contains(k.Served, version) }

// Ref addresses an object of the kind.
func (k *Kind) Ref(version string, id manifest.ID) Ref {
	ref := Ref{
		Resource: schema.GroupVersionResource{Group: k.Kind.Group, Version: version, Resource: k.Plural}, Name: id.Name,
	}
	if k.Namespaced {
		ref.Namespace = id.Namespace
	}
	return ref
}

// Target returns the watch that covers the object if it is a bundle's.
func (r Ref) Target() watch.Target { return watch.Target{Resource: r.Resource, Within: r.Namespace} }

// Alone returns the watch of this one object, whoever's it is.
func (r Ref) Alone() watch.Target {
	return watch.Target{Resource: r.Resource, Namespace: r.Namespace, Name: r.Name}
}

// DataRef addresses a ConfigMap or a Secret.
func DataRef(id manifest.ID) Ref {
	resource := corev1.SchemeGroupVersion.WithResource(strings.ToLower(id.Kind) + "s")
	return Ref{Resource: resource, Namespace: id.Namespace, Name: id.Name}
}

// Key returns the object's key in a watch.
func (r Ref) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// Namespace returns the last known state of a Namespace, or nil if there is none. It needs Sync.
func (c *Cluster) Namespace(name string) *live.Object { return c.Watches.Namespace(name) }

// CRD returns the last known state of a CRD, or nil if there is none. It needs Sync.
func (c *Cluster) CRD(name string) *live.Object { return c.Watches.NamedCRD(name) }

// CRDs returns all CRDs, or none while their watch is broken.
func (c *Cluster) CRDs() []*live.Object {
	crds, _ := c.Watches.List(watch.CRDs)
	return crds
}

// Surroundings tells a plan about the cluster. It needs Sync.
func (c *Cluster) Surroundings() order.Surroundings { return SurroundingsOf(c) }

// SurroundingsOf tells a plan about anything that knows Namespaces and kinds.
func SurroundingsOf(c interface {
	Namespace(name string) *live.Object
	Kind(schema.GroupKind) *Kind
},
) order.Surroundings {
	return order.Surroundings{
		NamespaceLabels: func(name string) map[string]string {
			if namespace := c.Namespace(name); namespace != nil {
				return namespace.Labels
			}
			return nil
		},
		Plural: func(groupKind schema.GroupKind) string {
			if kind := c.Kind(groupKind); kind != nil {
				return kind.Plural
			}
			return ""
		},
	}
}

// Kinds keeps the cluster's kinds the same for the length of a pass, so that it writes only kinds that it watches.
type Kinds struct {
	cluster *Cluster
	known   map[schema.GroupKind]*Kind
}

// NewKinds makes no request.
func NewKinds(c *Cluster) *Kinds { return &Kinds{cluster: c, known: map[schema.GroupKind]*Kind{}} }

// Get is Cluster.Kind, with the same answer each time.
func (k *Kinds) Get(groupKind schema.GroupKind) *Kind {
	kind, known := k.known[groupKind]
	if !known {
		kind = k.cluster.Kind(groupKind)
		k.known[groupKind] = kind
	}
	return kind
}

// Of returns the kind of a resource, if it has been asked for.
func (k *Kinds) Of(resource schema.GroupResource) schema.GroupKind {
	for groupKind, kind := range k.known {
		if kind != nil && groupKind.Group == resource.Group && kind.Plural == resource.Resource {
			return groupKind
		}
	}
	return schema.GroupKind{}
}

// Nearest returns the wanted version or, failing that, another. The kind must serve one.
func (k *Kind) Nearest(wanted string) string {
	if k.Serves(wanted) {
		return wanted
	}
	return k.Served[0]
}
