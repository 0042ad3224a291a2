package build

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// sources fetches for one bundle, with the credentials that it names. Its session must be closed.
type sources struct {
	fetcher    *source.Fetcher
	session    *source.Session
	references *references
	spec       *v1alpha1.PlatformBundleSpec
	// refetch is as in Request.
	refetch bool
}

func newSources(fetcher *source.Fetcher, request Request, references *references) *sources {
	return &sources{
		fetcher: fetcher, session: fetcher.Session(), references: references,
		spec: request.Spec, refetch: request.Refetch,
	}
}

func (s *sources) resolve(ctx context.Context, from v1alpha1.Source) (*source.Resolution, error) {
	request := source.Request{
		Source: from, Secret: s.readSecret, ConfigMap: s.readConfigMap, Refresh: s.refetch,
		Account: s.spec.ServiceAccountRef,
	}
	for _, phase := range s.spec.Phases {
		for i := range phase.Components {
			request.Bundle = append(request.Bundle, phase.Components[i].Source)
		}
	}
	return s.session.Resolve(ctx, request)
}

func (s *sources) fetch(ctx context.Context, from v1alpha1.Source) (*source.Artifact, error) {
	resolved, err := s.resolve(ctx, from)
	if err != nil {
		return nil, err
	}
	return resolved.Fetch(ctx)
}

func (s *sources) readConfigMap(ctx context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	return s.read(ctx, manifest.NewID(manifest.ConfigMap, ref.Namespace, ref.Name))
}

func (s *sources) readSecret(ctx context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	return s.read(ctx, manifest.NewID(manifest.Secret, ref.Namespace, ref.Name))
}

func (s *sources) read(ctx context.Context, id manifest.ID) (map[string][]byte, error) {
	keys, err := s.references.read(ctx, id)
	if err == nil && keys == nil {
		return nil, missingf("source %s does not exist: create it, or correct its name", id)
	}
	if id.Is(manifest.Secret) {
		s.references.remember(source.Secrets(keys))
	}
	return keys, err
}

// identify returns the digest of a source's address and of the keys or root that it is verified by. It reads
// the credentials too, so that a stored render goes only to a bundle that could have made it.
func (s *sources) identify(ctx context.Context, from v1alpha1.Source) (string, error) {
	if from.SecretRef != nil {
		if _, err := s.readSecret(ctx, *from.SecretRef); err != nil {
			return "", err
		}
	}
	address := digestOf(from)
	if from.Identity != "" {
		address = digest.Of(address, kube.AccountOf(s.spec))
	}
	trust, named := source.TrustOf(from)
	if !named {
		return address, nil
	}
	keys, err := s.read(ctx, trust)
	parts := []string{address}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		parts = append(parts, name, string(keys[name]))
	}
	return digest.Of(parts...), err
}

// ChartFiles fetches again the source of a stored render of a chart. Only from a Helm repository does it ask for that
// very version, so the caller must check what it gets.
func (p *Pipeline) ChartFiles(
	ctx context.Context, c Cluster, spec *v1alpha1.PlatformBundleSpec, stored *release.Component,
) ([]source.File, error) {
	request, references := Request{Spec: spec}, newReferences(c, p.Reserved)
	sources := newSources(p.Fetcher, request, references)
	defer sources.session.Close()
	for _, it := range slices.Concat(newItems(request)...) {
		if it.spec.Name != stored.Name {
			continue
		}
		from := *it.spec.Source.DeepCopy()
		if from.Helm != nil {
			from.Helm.Version = stored.Version
		}
		artifact, err := sources.fetch(ctx, from)
		if err != nil {
			return nil, errors.New(references.redact(err.Error()))
		}
		return artifact.Files, nil
	}
	return nil, errors.New("the spec no longer has the component")
}
