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

// sighting serves the lookups of one render, and keeps them with a digest of each answer.
type sighting struct {
	live    *liveReader
	asker   *release.Component
	lookups []release.Lookup
	answers []string
}

func (s *sighting) lookup(ctx context.Context, query render.Query) ([]byte, error) {
	answer, err := s.live.lookup(ctx, s.asker, query)
	s.lookups, s.answers = append(s.lookups, release.Lookup(query)), append(s.answers, digest.Short(answer))
	return answer, err
}

// sight identifies what the render depends on, beyond the cluster's own capabilities.
func (s *sighting) sight(before *earlier) release.Sight {
	if len(s.lookups) > maxLookups {
		return release.Sight{}
	}
	parts := slices.Concat([]string{s.asker.Input, strconv.Itoa(int(s.asker.Revision))}, s.answers, before.apiVersions)
	return release.Sight{Lookups: s.lookups, Digest: digest.Of(parts...)}
}

// markPreview has a render looked at again when its phase starts.
func (s *sighting) markPreview(before *earlier) {
	s.asker.Sight = s.sight(before)
	s.asker.Input, s.asker.Provisional = "", true
}

// keepPreview takes a stored preview if all that it saw is still the same. A new render could differ only in random
// values, and those of the preview may have been shown and approved.
func (r *renderer) keepPreview(ctx context.Context, it *item, before *earlier) (seen *sighting, kept bool) {
	if it.inputs.unfilled() != nil {
		return nil, false
	}
	c := it.component
	for _, stored := range []*release.Component{it.past.current, it.past.pending} {
		if stored == nil || stored.Sight.Digest == "" || stored.Given != c.Given || stored.Adopt != c.Adopt {
			continue
		}
		if r.apis.changed(it, stored) || !it.past.servesRequests(stored) {
			continue
		}
		seen = &sighting{live: r.live, asker: c}
		failed := slices.ContainsFunc(stored.Sight.Lookups, func(lookup release.Lookup) bool {
			_, err := seen.lookup(ctx, render.Query(lookup))
			return err != nil
		})
		c.Revision = it.past.revisionOf(c, it.inputs.outdated)
		if stored.Takeover != "" || stored.HandedOver.Inherited && it.past.isNew(c) {
			c.Revision = stored.Revision
		}
		if !failed && seen.sight(before).Digest == stored.Sight.Digest {
			install := c.Install
			it.take(stored)
			c.Install = install
			return seen, true
		}
	}
	return nil, false
}
