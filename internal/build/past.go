package build

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/release"
)

// past is what a request says of one component's earlier renders.
type past struct {
	// current is the component in the current release, succeeded in the last that succeeded, and pending in the
	// one that waits for approval. Each may be nil.
	current, succeeded, pending *release.Component
	// former holds the renders that it may have had under another name, and installs how each name was installed.
	former   []*release.Component
	installs map[string]release.Install
	// installed means that the bundle has succeeded with the component, and install with which render.
	installed bool
	install   release.Install
	// settled means that its phase has been ready with current.
	settled bool
	// requests are those of allRequests that concern current.
	requests, allRequests []release.Regeneration
}

// pasts returns a function that finds a component's past by its name.
func pasts(request Request) func(name string) past {
	current, previous, pending := request.Current.ByName(), request.Previous.ByName(), request.Pending.ByName()
	former := formerNames(request.Current, request.Spec)
	return func(name string) past {
		p := past{
			current: current[name], pending: pending[name], settled: request.Settled[name],
			requests: regenerationsOf(request.Regenerate, current[name]), allRequests: request.Regenerate,
		}
		p.install, p.installed = request.Installed[name]
		if !p.installed {
			p.former, p.installs = former, request.Installed
		}
		if old := previous[name]; old != nil && old.Install == p.install {
			p.succeeded = old
		}
		return p
	}
}

// formerNames returns the stored renders of the components that have left the spec. One may be back under another
// name, which changes nothing.
func formerNames(current *release.Release, spec *v1alpha1.PlatformBundleSpec) []*release.Component {
	left := current.ByName()
	for _, phase := range spec.Phases {
		for _, component := range phase.Components {
			delete(left, component.Name)
		}
	}
	var renders []*release.Component
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if left[name].Version != "" {
			renders = append(renders, left[name])
		}
	}
	return renders
}

// own returns the stored renders that have the component's name, the best first.
func (p *past) own() []*release.Component {
	all := []*release.Component{p.current, p.succeeded, p.pending}
	return slices.DeleteFunc(all, func(s *release.Component) bool { return s == nil })
}

// renders returns those that the component may be given, the best first.
func (p *past) renders() []*release.Component {
	all := append(p.own(), p.former...)
	return slices.DeleteFunc(all, func(s *release.Component) bool { return !p.servesRequests(s) })
}

// mayReuse keeps a render that was never installed from standing in the way of a Helm release's own manifest.
func (p *past) mayReuse(stored *release.Component, adopt bool) bool {
	return !adopt || stored.Adopt || p.installed || stored != p.current && stored != p.pending
}

// isNew reports whether the bundle has installed a component's release under no name.
func (p *past) isNew(c *release.Component) bool {
	renamed := func(former *release.Component) bool { return former.Release == c.Release }
	return !p.installed && !slices.ContainsFunc(p.former, renamed)
}

// revisionOf returns the .Release.Revision of a new render. outdated is as in inputs.
func (p *past) revisionOf(c *release.Component, outdated bool) int32 {
	install := p.install
	for _, former := range p.former {
		if former.Release == c.Release {
			install = p.installs[former.Name]
		}
	}
	switch {
	case install.Release != c.Release && install.Release != "":
		return 1 // Another name or namespace is another Helm release.
	case c.HasInput(install.Input) && !outdated && len(p.requests) == 0:
		return install.Revision // The stored render was lost.
	default:
		return install.Revision + 1
	}
}

// continuedBy reports whether nothing says that a render is an upgrade: the component is new to the bundle, or its
// stored render is lost.
func (p *past) continuedBy(c *release.Component) bool {
	return len(p.requests) == 0 && c.Takeover != release.TakeoverUpgrade &&
		(p.install.Input == "" || c.HasInput(p.install.Input)) &&
		(p.current == nil || p.current.Given == "" || p.current.Given == c.Given)
}
