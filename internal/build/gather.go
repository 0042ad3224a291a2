package build

import (
	"context"
	"errors"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// gather reads a component's values and source, and takes a stored render if they are the ones it was made from.
func (r *run) gather(ctx context.Context, it *item) {
	err := r.gatherInputs(ctx, it)
	it.checkRules()
	f, ok := errors.AsType[*fault.Fault](err)
	if ok && (f.Reason == v1alpha1.ReasonReferenceMissing || r.mayFixOwnSecret(it, f)) {
		it.missing = err
	} else if err != nil {
		it.fail(err)
	}
	for _, err := range r.concealLookedUp(ctx, it.component) {
		it.fail(err)
	}
}

// mayFixOwnSecret reports whether a source was refused for a login or keys that the bundle itself makes. An earlier
// phase may be about to change them, and a fault would keep it from ever doing so.
func (r *run) mayFixOwnSecret(it *item, f *fault.Fault) bool {
	refused := f.Reason == v1alpha1.ReasonSourceUnavailable || f.Reason == v1alpha1.ReasonVerificationFailed
	if f.Class != fault.Blocked || !refused {
		return false
	}
	own := r.Current.Objects()
	return slices.ContainsFunc(source.References(it.spec.Source), func(id manifest.ID) bool { return own[id] != nil })
}

func (r *run) gatherInputs(ctx context.Context, it *item) (err error) {
	if err = r.gatherValues(ctx, it); err != nil {
		return err
	}
	stored, c := r.storedRenders(it), it.component
	if c.Source, err = r.identifySource(ctx, it.spec.Source); err != nil {
		return err
	}
	if stored, err = r.withoutOutdated(it, stored); err != nil {
		return err
	}
	if stored, err = r.withoutRestored(ctx, it, stored); err != nil {
		return err
	}
	pinned := r.Fetcher.Pinned(it.spec.Source)
	if pinned && !r.Refetch && it.takeUnfetched(stored) {
		return nil
	}
	resolved, err := r.sources.Resolve(ctx, r.sourceRequest(it.spec.Source))
	if err != nil {
		return err
	}
	if !pinned && resolved.Revision != "" {
		c.Source = digest.Of(c.Source, resolved.Revision, resolved.Version)
		if !r.Refetch && it.takeUnfetched(stored) {
			return nil
		}
	}
	if it.artifact, err = resolved.Fetch(ctx); err != nil {
		return err
	}
	c.Content, c.Input = it.artifact.Digest, it.input(it.artifact.Digest)
	c.Given, c.Resolved, c.OpenEnded = c.Input, it.artifact.Version, it.artifact.OpenEnded
	for _, s := range stored {
		if s.Input == c.Input && it.mayReuse(s) && !r.missesGuardedObjects(ctx, it, s) {
			it.take(s)
			break
		}
	}
	return nil
}

// storedRenders returns those that the component may be given, the best first.
func (r *run) storedRenders(it *item) []*release.Component {
	stored := []*release.Component{it.current, it.succeeded, it.pending}
	_, it.installed = r.Installed[it.spec.Name]
	if !it.installed {
		stored = append(stored, r.formerNames()...)
	}
	return slices.DeleteFunc(stored, func(s *release.Component) bool { return s == nil || !r.servesRequests(it, s) })
}

// takeUnfetched takes a stored render of the very source that the component has, verified by the same keys.
func (it *item) takeUnfetched(stored []*release.Component) bool {
	for _, s := range stored {
		if s.Source == it.component.Source && s.Input == it.input(s.Content) && it.mayReuse(s) {
			it.take(s)
			it.component.Resolved = s.Resolved
			return true
		}
	}
	return false
}

// mayReuse keeps a render that was never installed from standing in the way of a Helm release's own manifest.
func (it *item) mayReuse(stored *release.Component) bool {
	return !it.spec.Adopt || stored.Adopt || it.installed || stored != it.current && stored != it.pending
}
