package build

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/build/keep"
	"github.com/platformbundle/operator/internal/model/release"
)

// Build is Run for a request that may ask for new values. What it asks of keys in which nothing is generated is
// left out, and so causes no upgrade.
func (p *Pipeline) Build(ctx context.Context, c Cluster, request Request) Result {
	result := p.Run(ctx, c, request)
	idle := unserved(request.Regenerate, result.Release)
	if len(idle) == 0 || len(result.Faults) > 0 {
		return result
	}
	request.Regenerate = slices.DeleteFunc(slices.Clone(request.Regenerate), func(r release.Regeneration) bool {
		return slices.Contains(idle, r)
	})
	result = p.Run(ctx, c, request)
	result.NotGenerated = idle
	return result
}

// unserved returns the requests that a release has not served, and will not when its rollout renders it again.
func unserved(requests []release.Regeneration, built *release.Release) []release.Regeneration {
	return slices.DeleteFunc(slices.Clone(requests), func(request release.Regeneration) bool {
		for _, c := range built.Components() {
			postponed := c.Input == "" && c.Sight.Digest == "" && c.Secrets()[request.Secret()] != nil
			if postponed || slices.Contains(c.Regenerated, request) {
				return true
			}
		}
		return false
	})
}

// regenerationsOf returns the requests that concern a stored render, which may be nil. A hook that no upgrade runs
// would keep its old values while all that repeats them changed.
func regenerationsOf(requests []release.Regeneration, stored *release.Component) []release.Regeneration {
	return slices.DeleteFunc(slices.Clone(requests), func(request release.Regeneration) bool {
		if stored.Secrets()[request.Secret()] == nil {
			return true
		}
		return slices.ContainsFunc(stored.Hooks, func(h release.Hook) bool {
			upgraded := slices.Contains(h.Events, "pre-upgrade") || slices.Contains(h.Events, "post-upgrade")
			return h.ID == request.Secret() && !upgraded
		})
	})
}

// servesRequests reports whether a stored render has the new values that are asked for, and none whose request was
// withdrawn before its approval.
func (p *past) servesRequests(stored *release.Component) bool {
	if p.current == nil {
		return true
	}
	lacks := func(request release.Regeneration) bool { return !slices.Contains(stored.Regenerated, request) }
	withdrawn := func(request release.Regeneration) bool {
		return !slices.Contains(p.allRequests, request) && !slices.Contains(p.current.Regenerated, request)
	}
	return !slices.ContainsFunc(p.requests, lacks) &&
		(stored != p.pending || !slices.ContainsFunc(stored.Regenerated, withdrawn))
}

// targets has each request served once: a render that follows one which has served it takes that one's values.
func (p *past) targets() []keep.Target {
	targets := make([]keep.Target, len(p.requests))
	for i, request := range p.requests {
		targets[i] = keep.Target{Secret: request.Secret(), Key: request.Key}
		for _, stored := range []*release.Component{p.pending, p.current} {
			if stored != nil && slices.Contains(stored.Regenerated, request) {
				targets[i].Regenerated = secretsOf(stored)
			}
		}
	}
	return targets
}
