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
// again, with the ConfigMaps and Secrets that have been made. A source is fetched even if the values stay missing.
func (g *gatherer) rehearse(ctx context.Context, phase []*item, made map[manifest.ID]bool) {
	g.values.variablesOnce = sync.Once{}
	each(phase, func(it *item) {
		if it.inputs.readAny(made) {
			it.faults = nil
			g.run(ctx, it)
		}
		if it.inputs.missing == nil {
			return
		}
		_, err := g.sources.fetch(ctx, it.spec.Source)
		f, ok := errors.AsType[*fault.Fault](err)
		lacksCredentials := ok && f.Reason == v1alpha1.ReasonReferenceMissing
		if err != nil && !lacksCredentials {
			it.fail(err)
		}
	})
}

// assumeApplied takes the ConfigMaps and Secrets of some phases to exist, and returns them.
func (e *earlier) assumeApplied(ctx context.Context, references *references, phases [][]*item) map[manifest.ID]bool {
	made := map[manifest.ID]bool{}
	for _, it := range slices.Concat(phases...) {
		for _, document := range it.documents {
			if id := it.idOf(document); id.Is(manifest.ConfigMap) || id.Is(manifest.Secret) {
				made[id] = true
				references.assume(ctx, id, document.Fields)
				delete(e.declared, id)
			}
		}
	}
	return made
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
