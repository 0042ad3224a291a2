package build

import (
	"context"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

func (r *run) sourceRequest(s v1alpha1.Source) source.Request {
	request := source.Request{
		Source: s, Secret: r.readSourceSecret, ConfigMap: r.readSourceConfigMap, Refresh: r.Refetch,
		Account: r.Spec.ServiceAccountRef,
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
	return r.readForSource(ctx, manifest.NewID(manifest.Secret, ref.Namespace, ref.Name))
}

func (r *run) readForSource(ctx context.Context, id manifest.ID) (map[string][]byte, error) {
	keys, err := r.references.read(ctx, id)
	if err == nil && keys == nil {
		return nil, missingf("source %s does not exist: create it, or correct its name", id)
	}
	if id.Is(manifest.Secret) {
		r.references.remember(source.Secrets(keys))
	}
	return keys, err
}

// identifySource returns the digest of a source's address and of the keys or root that it is verified by. It reads
// the credentials too, so that a stored render goes only to a bundle that could have made it.
func (r *run) identifySource(ctx context.Context, s v1alpha1.Source) (string, error) {
	if s.SecretRef != nil {
		if _, err := r.readSourceSecret(ctx, *s.SecretRef); err != nil {
			return "", err
		}
	}
	address := digestOf(s)
	if s.Identity != "" {
		address = digest.Of(address, kube.AccountOf(r.Spec))
	}
	trust, named := source.TrustOf(s)
	if !named {
		return address, nil
	}
	keys, err := r.readForSource(ctx, trust)
	parts := []string{address}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		parts = append(parts, name, string(keys[name]))
	}
	return digest.Of(parts...), err
}
