package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// moveGrace is how far apart the two halves of a move may arrive: the bundle that drops a component, and the one that
// gains it.
const moveGrace = 5 * time.Second

// demand is what one bundle's spec asks for of what other bundles hold. It is never changed once made.
type demand struct {
	bundle, account string
	// objects holds those that it renders.
	objects map[manifest.ID]bool
	// cleared means that its account is known to have the permissions for them.
	cleared bool
	// unrendered holds its new components whose objects are not known, and will not be soon: the build has failed, or
	// waits for a dependency, an earlier phase or the end of a suspension.
	unrendered []v1alpha1.Component
}

// binds reports whether a bundle that runs as an account has to heed the demand. A weaker identity must not be able to
// keep alive what it may not even write.
func (d *demand) binds(account string) bool { return d.account == "" || d.account == account }

// wants reports whether an object of a bundle that runs as an account is to be handed over.
func (d *demand) wants(id manifest.ID, account string) bool {
	return d.objects[id] && (d.cleared || d.binds(account))
}

// expects reports whether an unrendered component is c: the same release, or the same spec under another name.
func (d *demand) expects(c *release.Component, account string) bool {
	return d.binds(account) && slices.ContainsFunc(d.unrendered, func(spec v1alpha1.Component) bool {
		return build.Resembles(spec, c)
	})
}

// moves lets bundles see each other's demands, so that what one drops and another gains is never deleted.
type moves struct {
	mu sync.Mutex
	// built holds the generation of each bundle's spec whose demand is known.
	built map[string]int64
	// demands holds those that ask for anything.
	demands map[string]*demand
}

func newMoves() *moves { return &moves{built: map[string]int64{}, demands: map[string]*demand{}} }

// declare enters the demand, which may be nil, of a generation of a bundle. It reports whether that is news.
func (m *moves) declare(bundle string, generation int64, d *demand) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.built[bundle] = generation
	if d == nil || len(d.objects)+len(d.unrendered) == 0 {
		delete(m.demands, bundle)
		return false
	}
	before := m.demands[bundle]
	m.demands[bundle] = d
	return before != d
}

func (m *moves) forget(bundle string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.built, bundle)
	delete(m.demands, bundle)
}

// demandsOn returns those of all bundles but one, in the order of their names.
func (m *moves) demandsOn(bundle string) []*demand {
	m.mu.Lock()
	defer m.mu.Unlock()
	var demands []*demand
	for _, name := range slices.Sorted(maps.Keys(m.demands)) {
		if name != bundle {
			demands = append(demands, m.demands[name])
		}
	}
	return demands
}

// unbuilt returns, in order, the other bundles whose present generation has declared nothing yet.
func (m *moves) unbuilt(asker string, generations map[string]int64) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var names []string
	for name, generation := range generations {
		if name != asker && m.built[name] < generation {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
