package build

import (
	"context"
	"slices"
	"strconv"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/release"
)

// maxLookups bounds a stored Sight. A preview that has asked more is always rendered again.
const maxLookups = 256

// sighting is what one render has looked up, and a digest of each answer.
type sighting struct {
	lookups []release.Lookup
	answers []string
}

func (r *run) notedLookup(ctx context.Context, it *item, seen *sighting, query render.Query) ([]byte, error) {
	answer, err := r.lookup(ctx, it, query)
	seen.lookups, seen.answers = append(seen.lookups, release.Lookup(query)), append(seen.answers, digest.Short(answer))
	return answer, err
}

// sight identifies what a render of a component depends on, beyond the cluster's own capabilities.
func (s *sighting) sight(c *release.Component, before *earlier) release.Sight {
	if len(s.lookups) > maxLookups {
		return release.Sight{}
	}
	parts := slices.Concat([]string{c.Input, strconv.Itoa(int(c.Revision))}, s.answers, before.apiVersions)
	return release.Sight{Lookups: s.lookups, Digest: digest.Of(parts...)}
}

// keepPreview takes a stored preview if all that it saw is still the same. A new render could differ only in random
// values, and those of the preview may have been shown and approved.
func (r *run) keepPreview(ctx context.Context, it *item, before *earlier) bool {
	c := it.component
	for _, stored := range []*release.Component{it.current, it.pending} {
		if stored == nil || stored.Sight.Digest == "" || stored.Given != c.Given || stored.Adopt != c.Adopt {
			continue
		}
		if r.apisChanged(it, stored) || !r.servesRequests(it, stored) {
			continue
		}
		var again sighting
		failed := slices.ContainsFunc(stored.Sight.Lookups, func(lookup release.Lookup) bool {
			_, err := r.notedLookup(ctx, it, &again, render.Query(lookup))
			return err != nil
		})
		c.Revision = r.revisionOf(it)
		if stored.Takeover != "" {
			c.Revision = stored.Revision
		}
		if !failed && again.sight(c, before).Digest == stored.Sight.Digest {
			install := c.Install
			it.take(stored)
			c.Install, it.seen = install, again
			return true
		}
	}
	return false
}
