package engine

import (
	"context"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// installedAs returns execute.Past.Installed. It reads each Helm release that is taken over once.
func installedAs(ctx context.Context, x *execute.Executor) func(*order.Step, manifest.Fields) manifest.Fields {
	var mu sync.Mutex
	manifests := map[string][]manifest.Document{}
	return func(step *order.Step, actual manifest.Fields) manifest.Fields {
		mu.Lock()
		documents, known := manifests[step.Component]
		if !known {
			documents = helmManifest(ctx, x.Cluster, x.Revisions.Current.ByName()[step.Component])
			manifests[step.Component] = documents
		}
		mu.Unlock()
		lastApplied := manifest.Text(actual, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		written, _ := manifest.Parse([]byte(lastApplied))
		for _, document := range documents {
			id := manifest.IDOf(document.Fields)
			sameNamespace := id.Namespace == "" || step.ID.Namespace == "" || id.Namespace == step.ID.Namespace
			if id.Is(step.ID.GroupKind()) && id.Name == step.ID.Name && sameNamespace {
				written = maps.Clone(document.Fields)
			}
		}
		return asStored(written)
	}
}

// helmManifest returns nothing if the release cannot be read: a comparison then only lacks the fields that go.
func helmManifest(ctx context.Context, cluster *kube.Cluster, c *release.Component) []manifest.Document {
	if c == nil || c.Takeover == "" {
		return nil
	}
	namespace, name := c.HelmRecords()
	old, _ := helmrelease.FindRelease(ctx, cluster, namespace, name)
	if old == nil {
		return nil
	}
	documents, _ := manifest.Decode(c.Release, old.Manifest)
	return documents
}

// asStored leaves of a manifest the fields that it has set on the live object.
func asStored(written manifest.Fields) manifest.Fields {
	if plain := manifest.Map(written, "stringData"); plain != nil {
		data := maps.Clone(plain) // Only its keys count.
		maps.Copy(data, manifest.Map(written, "data"))
		written["data"] = data
	}
	delete(written, "status")
	if metadata := manifest.Map(written, "metadata"); metadata != nil {
		written["metadata"] = manifest.Fields{"labels": metadata["labels"], "annotations": metadata["annotations"]}
	}
	return written
}
