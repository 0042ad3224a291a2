package kube

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
)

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
