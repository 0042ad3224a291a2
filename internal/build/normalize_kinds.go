package build

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// kinds knows the kinds of the cluster as they will be once the bundle's own CRDs are applied.
type kinds struct {
	cluster Cluster

	mu    sync.Mutex
	known map[schema.GroupKind]*kind
}

type kind struct {
	*manifest.Definition
	// own means that the bundle defines the kind.
	own bool
	// schemas returns the schema of each version of a custom kind. It is read only if an object has nulls.
	schemas func() (map[string]manifest.Fields, error)
}

// newKinds runs before normalising, which changes the documents in place.
func newKinds(c Cluster, items []*item) *kinds {
	k := &kinds{cluster: c, known: map[schema.GroupKind]*kind{}}
	declare := func(definition *manifest.Definition, read func() map[string]manifest.Fields) {
		if k.known[definition.Kind] == nil {
			schemas := sync.OnceValues(func() (map[string]manifest.Fields, error) { return read(), nil })
			k.known[definition.Kind] = &kind{Definition: definition, own: true, schemas: schemas}
		}
	}
	for _, it := range items {
		for _, object := range it.component.Objects {
			if object.Definition != nil {
				read := func() map[string]manifest.Fields { return manifest.SchemasOf(object.Fields()) }
				declare(object.Definition, read)
			}
		}
		for _, document := range it.documents {
			if manifest.IDOf(document.Fields).Is(manifest.CRD) {
				schemas := manifest.SchemasOf(document.Fields) // Normalising leaves these alone.
				declare(manifest.DefinitionOf(document.Fields), func() map[string]manifest.Fields { return schemas })
			}
		}
	}
	return k
}

// find returns nil for a kind that nobody knows.
func (k *kinds) find(ctx context.Context, groupKind schema.GroupKind) *kind {
	k.mu.Lock()
	defer k.mu.Unlock()
	found, asked := k.known[groupKind]
	if asked {
		return found
	}
	if served := k.cluster.Kind(groupKind); served != nil {
		read := func() (map[string]manifest.Fields, error) { return k.readSchemas(ctx, served) }
		found = &kind{Definition: &served.Definition, schemas: sync.OnceValues(read)}
	}
	k.known[groupKind] = found
	return found
}

func (k *kinds) readSchemas(ctx context.Context, served *kube.Kind) (map[string]manifest.Fields, error) {
	if served.CRD == nil {
		return nil, nil
	}
	crd, err := k.cluster.Get(ctx, kube.Ref{Resource: watch.CRDs.Resource, Name: served.CRD.Key.Name})
	// A ServiceAccount may use a kind without seeing its CRD. The server then judges the nulls.
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("reading the CRD of %s: %w", served.Kind, err)
	}
	return manifest.SchemasOf(crd), nil
}
