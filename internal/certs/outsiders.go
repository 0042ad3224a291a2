package certs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// outsider is what is remembered of the writes to one object outside the bundle.
type outsider struct {
	// writes paces both the retries of a refused write and a field conflict with another writer.
	writes *rate.Limiter
	// problem is the last refusal.
	problem string
	// effective is when the API server can be trusted to use the first CA that it was given.
	effective time.Time
}

// outsiderPace is the pace of an outsider's writes once their burst is spent.
const outsiderPace = 6 * time.Second

type outsiders map[manifest.ID]*outsider

func (o outsiders) of(id manifest.ID) *outsider {
	if o[id] == nil {
		o[id] = &outsider{writes: rate.NewLimiter(rate.Every(outsiderPace), 30)}
	}
	return o[id]
}

// release takes the bundle's CA out of every outside object but those to keep, and drops them from the record.
func (o outsiders) release(ctx context.Context, c *kube.Cluster, record *store.Record, keep []manifest.ID) error {
	for _, id := range slices.Clone(record.Injected) {
		if slices.Contains(keep, id) {
			continue
		}
		object, err := c.Read(ctx, kube.Ref{Resource: manifest.Injectable[id.Kind], Name: id.Name})
		if err == nil && object != nil && object.Fingerprints[live.GuestManager(record.Bundle)] != "" {
			_, err = apply.Inject(ctx, c, record.Bundle, id, object, apply.Overlay{})
		}
		if err != nil {
			return fmt.Errorf("taking the bundle's CA out of %s: %w", id, err)
		}
		record.Injected = slices.DeleteFunc(record.Injected, func(other manifest.ID) bool { return other == id })
		delete(o, id)
	}
	return nil
}
