package build

import (
	"context"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

func (r *run) sourceRequest(s v1alpha1.Source) source.Request {
	request := source.Request{
		Source: s, Secret: r.readSourceSecret, ConfigMap: r.readSourceConfigMap, Refresh: r.Refetch,
	}
	for _, phase := range r.Spec.Phases {
		for i := range phase.Components {
			request.Bundle = append(request.Bundle, phase.Components[i].Source)
		}
	}
	return request
}

func (r *run) readSourceConfigMap(ctx context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	return r.readForSource(ctx, manifest.NewID(manifest.ConfigMap, ref.Namespace, ref.Name))
}

func (r *run) readSourceSecret(ctx context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	keys, err := r.readForSource(ctx, manifest.NewID(manifest.Secret, ref.Namespace, ref.Name))
	r.references.remember(source.Secrets(keys))
	return keys, err
}

func (r *run) readForSource(ctx context.Context, id manifest.ID) (map[string][]byte, error) {
	keys, err := r.references.read(ctx, id)
	if err == nil && keys == nil {
		return nil, missingf("source %s does not exist: create it, or correct its name", id)
	}
	return keys, err
}

// identifySource returns the digest of a source's address and of the keys that it is verified by. It reads the
// credentials too, so that a stored render goes only to a bundle that could have made it.
func (r *run) identifySource(ctx context.Context, s v1alpha1.Source) (string, error) {
	if s.SecretRef != nil {
		if _, err := r.readSourceSecret(ctx, *s.SecretRef); err != nil {
			return "", err
		}
	}
	if s.Verify == nil {
		return digestOf(s), nil
	}
	keys, err := r.readSourceSecret(ctx, s.Verify.SecretRef)
	parts := []string{digestOf(s)}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		parts = append(parts, name, string(keys[name]))
	}
	return digest.Of(parts...), err
}

// sourceReferences lists the ConfigMaps and Secrets that a source reads.
func sourceReferences(s v1alpha1.Source) (ids []manifest.ID) {
	if ref := s.ConfigMap; ref != nil {
		ids = append(ids, manifest.NewID(manifest.ConfigMap, ref.Namespace, ref.Name))
	}
	if ref := s.SecretRef; ref != nil {
		ids = append(ids, manifest.NewID(manifest.Secret, ref.Namespace, ref.Name))
	}
	if s.Verify != nil {
		ids = append(ids, manifest.NewID(manifest.Secret, s.Verify.SecretRef.Namespace, s.Verify.SecretRef.Name))
	}
	return ids
}
