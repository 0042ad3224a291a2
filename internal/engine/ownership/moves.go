package ownership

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

// MoveGrace is how far apart the two halves of a move may arrive:
// the bundle that drops a component, and the one that gains it.
const MoveGrace = 5 * time.Second

// Demand is what one bundle's spec asks for of what other bundles hold. It is never changed once declared.
type Demand struct {
	Bundle, Account string
	// Objects holds those that it renders.
	Objects map[manifest.ID]bool
	// Permitted means that its ServiceAccount is known to have the permissions for them.
	Permitted bool
	// Unrendered holds its new components whose objects are not known, and will not be soon: the build has failed, or
	// waits for a dependency, an earlier phase or the end of a suspension.
	Unrendered []v1alpha1.Component
	// Building means that the build still runs, so that a holder who can wait will learn more.
	Building bool
}

// binds reports whether a bundle that runs as a ServiceAccount has to heed the demand. A weaker identity must not be
// able to keep alive what it may not even write.
func (d *Demand) binds(account string) bool { return d.Account == "" || d.Account == account }

// Wanted returns the objects that a bundle which runs as a ServiceAccount has to hand over, if it drops them.
func (d *Demand) Wanted(account string) map[manifest.ID]bool {
	if d.Permitted || d.binds(account) {
		return d.Objects
	}
	return nil
}

// Expecting returns the first bundle that has a component of a ServiceAccount's among its unrendered ones, if any.
func Expecting(demands []*Demand, c *release.Component, account string) string {
	isIt := func(spec v1alpha1.Component) bool { return build.Resembles(spec, c) }
	for _, d := range demands {
		if d.binds(account) && slices.ContainsFunc(d.Unrendered, isIt) {
			return d.Bundle
		}
	}
	return ""
}

// Moves lets bundles see each other's demands, so that what one drops and another gains is never deleted.
type Moves struct {
	generations func() map[string]int64

	mu sync.Mutex
	// built holds the generation of each bundle's spec whose demand is known.
	built map[string]int64
	// demands holds those that ask for anything.
	demands map[string]*Demand
}

// NewMoves takes a function that returns the generation of each bundle that is not being deleted.
func NewMoves(generations func() map[string]int64) *Moves {
	return &Moves{generations: generations, built: map[string]int64{}, demands: map[string]*Demand{}}
}

// Declare enters the demand, which may be nil, of a bundle's present generation. It reports whether that is news.
func (m *Moves) Declare(bundle *v1alpha1.PlatformBundle, d *Demand) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.demands[bundle.Name]
	if d == nil || !d.Building {
		m.built[bundle.Name] = bundle.Generation
	}
	if d == nil || len(d.Objects)+len(d.Unrendered) == 0 {
		delete(m.demands, bundle.Name)
		return false
	}
	m.demands[bundle.Name] = d
	return before != d
}

// Forget is for a bundle that no longer exists.
func (m *Moves) Forget(bundle string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.built, bundle)
	delete(m.demands, bundle)
}

// DemandsOn returns those of all bundles but one, in the order of their names.
func (m *Moves) DemandsOn(bundle string) (demands []*Demand) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(m.demands)) {
		if name != bundle {
			demands = append(demands, m.demands[name])
		}
	}
	return demands
}

// Unbuilt returns, in order, the other bundles whose present generation has declared nothing yet.
func (m *Moves) Unbuilt(asker string) (names []string) {
	generations := m.generations()
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, generation := range generations {
		if name != asker && m.built[name] < generation {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
