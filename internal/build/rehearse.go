package build

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// ImaginaryCluster is a Cluster on which no rollout follows, so a build has to find what later ones would.
type ImaginaryCluster interface {
	Cluster
	Imaginary()
}

// rehearse does for the items of a phase what a rollout would do once it had come that far: it reads their inputs
// again, with the ConfigMaps and Secrets of the phases before it. A source is fetched even if the values stay missing.
func (r *run) rehearse(ctx context.Context, phase int, before *earlier) {
	if _, imaginary := r.cluster.(ImaginaryCluster); !imaginary {
		return
	}
	made := map[manifest.ID]bool{}
	for _, it := range slices.Concat(r.phases[:phase]...) {
		for _, document := range it.documents {
			if id := it.idOf(document); id.Is(manifest.ConfigMap) || id.Is(manifest.Secret) {
				made[id] = true
				r.references.assume(ctx, id, document.Fields)
				delete(before.declared, id)
			}
		}
	}
	r.variablesOnce = sync.Once{}
	each(r.phases[phase], func(it *item) {
		if slices.ContainsFunc(it.references(), func(id manifest.ID) bool { return made[id] }) {
			written := r.Spec.Phases[phase].Components
			it.spec = &written[slices.Index(r.phases[phase], it)] // Its patches have been filled.
			it.missing, it.faults = nil, nil
			r.gather(ctx, it)
		}
		if it.missing != nil {
			r.trySource(ctx, it)
		}
	})
}

// trySource finds the faults of a source, unless its credentials are missing too.
func (r *run) trySource(ctx context.Context, it *item) {
	resolved, err := r.sources.Resolve(ctx, r.sourceRequest(it.spec.Source))
	if err == nil {
		_, err = resolved.Fetch(ctx)
	}
	if f, ok := errors.AsType[*fault.Fault](err); err != nil && (!ok || f.Reason != v1alpha1.ReasonReferenceMissing) {
		it.fail(err)
	}
}

// assume has an object read as it will be once a manifest has been applied to it.
func (r *references) assume(ctx context.Context, id manifest.ID, applied manifest.Fields) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads[id] = sync.OnceValues(func() (manifest.Fields, error) {
		existing, err := r.cluster.Get(ctx, kube.DataRef(id))
		keys := manifest.DataOf(existing)
		maps.Copy(keys, manifest.DataOf(applied))
		for key, text := range manifest.TextMap(applied, "stringData") {
			keys[key] = []byte(text)
		}
		data := manifest.Fields{}
		for key, value := range keys {
			data[key] = base64.StdEncoding.EncodeToString(value)
		}
		return manifest.Fields{"apiVersion": "v1", "kind": manifest.Secret.Kind, "data": data}, err
	})
}
