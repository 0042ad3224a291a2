package build

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/build/keep"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// renderKeeping renders a component with the values that its chart has generated before.
func (r *renderer) renderKeeping(ctx context.Context, it *item, input render.Input) (*render.Output, error) {
	live := func(apiVersion string, id manifest.ID) (manifest.Fields, error) {
		return r.live.get(ctx, apiVersion, id)
	}
	result, err := keep.Render(keep.Request{
		Input:      input,
		Render:     func(in render.Input) (*render.Output, error) { return r.pool.Render(ctx, in) },
		Identify:   it.inputs.patchedID,
		Live:       live,
		Stored:     r.history.stored(),
		Former:     r.history.former(it),
		Continues:  it.past.continuedBy(it.component),
		Regenerate: it.past.targets(),
		Now:        time.Now(),
	})
	r.references.remember(result.Secrets)
	it.component.Regenerated = nil
	for i, request := range it.past.requests {
		if result.Regenerated[i] {
			it.component.Regenerated = append(it.component.Regenerated, request)
		}
	}
	return result.Output, err
}

// secretHistory holds the Secrets that a bundle's charts have rendered before.
type secretHistory struct {
	current, previous *release.Release
	// items are all components of the spec, any of which may take the place of a stored one.
	items []*item
}

func (h secretHistory) stored() keep.Source {
	return secretsOf(slices.Collect(maps.Values(cmp.Or(h.current, h.previous).ByName()))...)
}

// secretsOf reads the Secrets of stored renders.
func secretsOf(stored ...*release.Component) keep.Source {
	return func(_ string, id manifest.ID) (manifest.Fields, error) {
		for _, c := range stored {
			if secret := c.Secrets()[id]; secret != nil {
				return secret.Fields(), nil
			}
		}
		return nil, nil
	}
}
