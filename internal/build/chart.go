package build

import (
	"context"
	"errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// ChartFiles fetches again the source of a stored render of a chart. Only from a Helm repository does it ask for that
// very version, so the caller must check what it gets.
func (p *Pipeline) ChartFiles(
	ctx context.Context, c Cluster, spec *v1alpha1.PlatformBundleSpec, stored *release.Component,
) ([]source.File, error) {
	r := p.newRun(ctx, c, Request{Spec: spec})
	defer r.sources.Close()
	for _, it := range r.newItems() {
		if it.spec.Name != stored.Name {
			continue
		}
		from := *it.spec.Source.DeepCopy()
		if from.Helm != nil {
			from.Helm.Version = stored.Version
		}
		resolved, err := r.sources.Resolve(ctx, r.sourceRequest(from))
		if err == nil {
			it.artifact, err = resolved.Fetch(ctx)
		}
		if err != nil {
			return nil, errors.New(r.redact(err.Error()))
		}
		return it.artifact.Files, nil
	}
	return nil, errors.New("the spec no longer has the component")
}
