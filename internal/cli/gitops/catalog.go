package gitops

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/build/keep"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// versions are tried in order, as the fields that are read mean the same in all of a kind's.
var versions = []string{"v1", "v2", "v2beta2", "v2beta1", "v1beta2", "v1beta1", "v1alpha1"}

// catalog finds objects: in the cluster, in the output of builds, and in files.
type catalog struct {
	ctx     context.Context
	cluster *kube.Cluster
	// live is what the cluster has answered, or what a file has that was written from a cluster.
	live map[manifest.ID]manifest.Fields
	// built is what a node applies, and written what a file has before any build.
	built   map[manifest.ID]applied
	written map[manifest.ID]manifest.Fields
	// hidden are the objects that could not be read, and refusals says why.
	hidden   map[manifest.ID]bool
	refusals []string
}

// applied is an object before its variables are filled.
type applied struct {
	fields    manifest.Fields
	by        *node
	variables *variables
}

func newCatalog(ctx context.Context, cluster *kube.Cluster, documents []manifest.Document) *catalog {
	c := &catalog{
		ctx: ctx, cluster: cluster, live: map[manifest.ID]manifest.Fields{}, built: map[manifest.ID]applied{},
		written: map[manifest.ID]manifest.Fields{}, hidden: map[manifest.ID]bool{},
	}
	for _, document := range documents {
		id := manifest.IDOf(document.Fields)
		if manifest.Text(document.Fields, "metadata", "uid") != "" {
			c.live[id] = document.Fields
		} else if len(manifest.Map(document.Fields, "spec")) >= len(manifest.Map(c.written[id], "spec")) {
			c.written[id] = document.Fields // The other may be a patch.
		}
	}
	return c
}

// refs returns the addresses that an object, or with no name its collection, may have.
func refs(id manifest.ID) (all []kube.Ref) {
	for _, version := range versions {
		resource, _ := meta.UnsafeGuessKindToResource(id.GroupKind().WithVersion(version))
		all = append(all, kube.Ref{Resource: resource, Namespace: id.Namespace, Name: id.Name})
		if id.Group == "" {
			break
		}
	}
	return all
}

// list returns the IDs of the cluster's objects of a kind.
func (c *catalog) list(kind schema.GroupKind, namespace string) (ids []manifest.ID, err error) {
	for _, ref := range refs(manifest.NewID(kind, namespace, "")) {
		items, err := c.cluster.ListServed(c.ctx, ref)
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("listing %s: %w", ref.Resource.GroupResource(), err)
		}
		for _, item := range items {
			id := manifest.NewID(kind, manifest.IDOf(item).Namespace, manifest.IDOf(item).Name)
			c.live[id], ids = item, append(ids, id)
		}
		break
	}
	return ids, nil
}

// liveObject returns nil for an object that is absent or hidden.
func (c *catalog) liveObject(id manifest.ID) manifest.Fields {
	if _, asked := c.live[id]; asked || c.cluster == nil || id.Name == "" {
		return c.live[id]
	}
	for _, ref := range refs(id) {
		object, err := c.cluster.Get(c.ctx, ref)
		c.live[id] = object
		if err != nil {
			c.hidden[id], c.refusals = true, append(c.refusals, fmt.Sprintf("%s could not be read: %v", id, err))
		}
		if object != nil || err != nil {
			break
		}
	}
	return c.live[id]
}

// find returns the best copy of an object, or nil. A file may leave its namespace to a kustomization.
func (c *catalog) find(id manifest.ID) manifest.Fields {
	anywhere := id
	anywhere.Namespace = ""
	for _, object := range []manifest.Fields{c.liveObject(id), c.built[id].fields, c.written[id], c.written[anywhere]} {
		if object != nil {
			return object
		}
	}
	return nil
}

// data returns the keys of a ConfigMap or a Secret, or nil.
func (i *importer) data(id manifest.ID) map[string][]byte {
	object := i.catalog.find(id)
	if object == nil {
		return nil
	}
	if !id.Is(manifest.Secret) {
		return manifest.DataOf(object)
	}
	keys := map[string][]byte{}
	for key, text := range keep.KeysOf(object) {
		keys[key] = []byte(text)
	}
	i.secrets.AddSecret(id.Namespace, id.Name, keys)
	return keys
}

// idIn returns the ID of an object that is applied in a namespace.
func idIn(namespace string, object manifest.Fields) manifest.ID {
	id := manifest.IDOf(object)
	id.Namespace = cmp.Or(id.Namespace, namespace)
	return id
}

func annotation(object manifest.Fields, key string) string {
	return manifest.Text(object, "metadata", "annotations", key)
}

func label(object manifest.Fields, key string) string {
	return manifest.Text(object, "metadata", "labels", key)
}
