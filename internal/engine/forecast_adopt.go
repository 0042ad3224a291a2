package engine

import (
	"context"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// findManifests prepares to read the Helm releases that are taken over.
func (s *seer) findManifests(ctx context.Context) {
	s.manifests = map[string]func() []manifest.Document{}
	for _, c := range s.record.Current.Components() {
		if c.Takeover == "" {
			continue
		}
		s.manifests[c.Name] = sync.OnceValue(func() []manifest.Document {
			// The pipeline has just read and decoded it. Without it, a comparison only lacks the fields that go.
			namespace, name := c.HelmRelease()
			old, _ := helmrelease.FindRelease(ctx, s.cluster, namespace, name)
			if old == nil {
				return nil
			}
			documents, _ := manifest.Decode(c.Release, old.Manifest)
			return documents
		})
	}
}

// installedAs returns the manifest from which another installer wrote an object, or nil if it has left none.
func (s *seer) installedAs(step *order.Step, actual manifest.Fields) manifest.Fields {
	written, _ := manifest.Parse([]byte(manifest.Text(actual, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)))
	if read := s.manifests[step.Component]; read != nil {
		for _, document := range read() {
			if id := manifest.IDOf(document.Fields); id.Is(step.ID.GroupKind()) && id.Name == step.ID.Name &&
				(id.Namespace == "" || step.ID.Namespace == "" || id.Namespace == step.ID.Namespace) {
				written = maps.Clone(document.Fields)
			}
		}
	}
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
