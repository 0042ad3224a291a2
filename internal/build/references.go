package build

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// references reads each ConfigMap and Secret once, so that all components see the same version of it. It also
// keeps all that the build has seen of Secrets, to be kept out of messages.
type references struct {
	cluster  Cluster
	reserved func(manifest.ID) bool

	mu      sync.Mutex
	reads   map[manifest.ID]func() (manifest.Fields, error)
	seen    map[manifest.ID]string
	secrets []string
}

func newReferences(c Cluster, reserved func(manifest.ID) bool) *references {
	return &references{
		cluster: c, reserved: reserved,
		reads: map[manifest.ID]func() (manifest.Fields, error){}, seen: map[manifest.ID]string{},
	}
}

// read returns an object's keys, or nil if there is no such object.
func (r *references) read(ctx context.Context, id manifest.ID) (map[string][]byte, error) {
	if r.reserved(id) {
		return nil, reservedFault(v1alpha1.ReasonSourceInvalid, id)
	}
	r.mu.Lock()
	if r.reads[id] == nil {
		r.reads[id] = sync.OnceValues(func() (manifest.Fields, error) { return r.cluster.Get(ctx, kube.DataRef(id)) })
	}
	get := r.reads[id]
	r.mu.Unlock()
	object, err := get()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", id, err)
	}
	r.mu.Lock()
	r.seen[id] = manifest.Text(object, "metadata", "resourceVersion")
	r.mu.Unlock()
	if object == nil {
		return nil, nil
	}
	return manifest.DataOf(object), nil
}

// conceal remembers the strings of a values file that came from a Secret, and returns its values. For any other file it
// returns nil.
func (r *references) conceal(file render.ValuesFile) (values manifest.Fields) {
	if !file.Secret {
		return nil
	}
	// A file that does not parse reaches no template, and its fault is reported when all files are merged.
	if data, err := render.MergeValues([]render.ValuesFile{file}); err == nil {
		values, _ = manifest.Parse(data)
		r.remember(slices.Collect(manifest.Texts(values)))
	}
	return values
}

func (r *references) remember(secrets []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secrets = append(r.secrets, secrets...)
}

func (r *references) versions() map[manifest.ID]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.seen)
}

func (r *references) secretValues() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.secrets)))
}

func (r *references) secretSet() *redact.Set { return redact.Of(r.secretValues()...) }

// redact blanks the values of the Secrets that have been read out of a text that may quote them.
func (r *references) redact(text string) string { return r.secretSet().Text(text) }
