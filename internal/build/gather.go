package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// gatherer reads a component's values and source, and takes a stored render if they are the ones it was made from.
type gatherer struct {
	values  *valuesReader
	sources *sources
	// The rest are for telling whether a stored render still holds.
	apis    *apis
	live    *liveReader
	pool    *render.Renderer
	current *release.Release
}

func (g *gatherer) run(ctx context.Context, it *item) {
	err := g.read(ctx, it)
	checkRules(it.spec, &it.draft)
	f, ok := errors.AsType[*fault.Fault](err)
	if ok && (f.Reason == v1alpha1.ReasonReferenceMissing || g.mayFixOwnSecret(it.spec.Source, f)) {
		it.inputs.missing = err
	} else if err != nil {
		it.fail(err)
	}
	for _, err := range g.live.concealLookedUp(ctx, it.component) {
		it.fail(err)
	}
}

// mayFixOwnSecret reports whether a source was refused for a login or keys that the bundle itself makes. An earlier
// phase may be about to change them, and a fault would keep it from ever doing so.
func (g *gatherer) mayFixOwnSecret(from v1alpha1.Source, f *fault.Fault) bool {
	refused := f.Reason == v1alpha1.ReasonSourceUnavailable || f.Reason == v1alpha1.ReasonVerificationFailed
	if f.Class != fault.Blocked || !refused {
		return false
	}
	own := g.current.Objects()
	return slices.ContainsFunc(source.References(from), func(id manifest.ID) bool { return own[id] != nil })
}

func (g *gatherer) read(ctx context.Context, it *item) (err error) {
	if it.inputs, err = g.values.read(ctx, it.spec, &it.past); err != nil {
		return err
	}
	stored, in, c := it.past.renders(), &it.inputs, it.component
	if c.ReadsSecrets {
		c.ReadAt = g.values.readAt(in)
	}
	if c.Source, err = g.sources.identify(ctx, it.spec.Source); err != nil {
		return err
	}
	if stored, err = g.apis.withoutOutdated(it, stored); err != nil {
		return err
	}
	if stored, err = g.withoutRestored(ctx, &it.past, stored); err != nil {
		return err
	}
	pinned := g.sources.fetcher.Pinned(it.spec.Source)
	if pinned && !g.sources.refetch && it.takeUnfetched(stored) {
		return nil
	}
	if it.spec.Source.Helm != nil && (len(stored) == 0 || pinned && !g.sources.refetch) {
		g.pool.Expect()
	}
	resolved, err := g.sources.resolve(ctx, it.spec.Source)
	if err != nil {
		return err
	}
	if !pinned && resolved.Revision != "" {
		c.Source = digest.Of(c.Source, resolved.Revision, resolved.Version)
		if !g.sources.refetch && it.takeUnfetched(stored) {
			return nil
		}
	}
	if in.artifact, err = resolved.Fetch(ctx); err != nil {
		return err
	}
	c.Content, c.Input = in.artifact.Digest, in.digest(in.artifact.Digest)
	c.Given, c.Resolved, c.OpenEnded = c.Input, in.artifact.Version, in.artifact.OpenEnded
	for _, s := range stored {
		if s.Input != c.Input || !it.past.mayReuse(s, it.spec.Adopt) {
			continue
		}
		misses := g.missesGuardedObjects(ctx, it, s)
		if !misses {
			it.take(s)
			break
		}
	}
	return nil
}

// takeUnfetched takes a stored render of the very source that the component has, verified by the same keys.
func (it *item) takeUnfetched(stored []*release.Component) bool {
	for _, s := range stored {
		same := s.Source == it.component.Source && s.Input == it.inputs.digest(s.Content)
		if same && it.past.mayReuse(s, it.spec.Adopt) {
			it.take(s)
			it.component.Resolved = s.Resolved
			return true
		}
	}
	return false
}

// withoutRestored drops a chart's render that has outlived the current one, as in a backup, if the cluster has other
// values by now.
func (g *gatherer) withoutRestored(
	ctx context.Context, past *past, stored []*release.Component,
) ([]*release.Component, error) {
	if past.current != nil || past.succeeded == nil || past.succeeded.Version == "" {
		return stored, nil
	}
	differ, err := g.live.secretsDiffer(ctx, past.succeeded)
	return slices.DeleteFunc(stored, func(s *release.Component) bool { return differ && s == past.succeeded }), err
}

// missesGuardedObjects checks, on request, a stored render of which it is not known what APIs it saw, such as the
// manifest of an adopted release. It reports whether the chart now has objects for an API that it asks about.
func (g *gatherer) missesGuardedObjects(ctx context.Context, it *item, stored *release.Component) bool {
	known := stored.APIs != nil && stored.Takeover != release.TakeoverAsIs
	if !g.sources.refetch || known || stored.Version == "" || g.apis.discover() != nil {
		return false
	}
	trial := &release.Component{Provenance: it.component.Provenance}
	input := it.inputs.forRender(stored.Revision, g.apis.capabilities(it, nil))
	input.Quota = render.NewQuota(g.sources.session.Memory())
	input.Lookup = func(ctx context.Context, query render.Query) ([]byte, error) {
		return g.live.lookup(ctx, trial, query)
	}
	output, err := g.pool.Render(ctx, input)
	if err != nil {
		return false // The stored render is all there is.
	}
	misses := slices.ContainsFunc(it.inputs.tryPatches(output.Documents...), func(document manifest.Document) bool {
		kind := manifest.KindOf(document.Fields)
		api := kind.GroupVersion().String()
		replaced := it.spec.IssueCertificates && slices.Contains(certmanager.APIVersions, api)
		return !manifest.BuiltIn(kind.Group) && output.APIs.Found(kind.Group) && !stored.Templates(api) && !replaced &&
			render.HookOf(document.Fields) == nil &&
			!slices.ContainsFunc(stored.Objects, func(o *manifest.Object) bool { return o.ID.Is(kind.GroupKind()) })
	})
	it.inputs.outdated = it.inputs.outdated || misses
	return misses
}

func artifactsOf(items []*item) (artifacts []*source.Artifact) {
	for _, it := range items {
		if it.inputs.artifact != nil {
			artifacts = append(artifacts, it.inputs.artifact)
		}
	}
	return artifacts
}

// checkRules refuses the ignore and readiness rules that could not be evaluated.
func checkRules(spec *v1alpha1.Component, d *draft) {
	refuse := func(place string, err error) {
		if err != nil {
			d.fail(fault.Invalidf(v1alpha1.ReasonRuleInvalid, "%s: %v", place, err))
		}
	}
	for i, rule := range spec.Ignore {
		refuse(fmt.Sprintf("ignore[%d]", i), customize.CheckTarget(rule.Target))
	}
	for i, rule := range spec.Readiness {
		_, err := health.Compile(rule)
		refuse(fmt.Sprintf("readiness[%d]", i), cmp.Or(customize.CheckTarget(rule.Target), err))
	}
}
