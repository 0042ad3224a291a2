package gitops

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// The API's limits, and a size that leaves the bundle's status room in etcd.
const (
	maxName        = 63
	maxPhases      = 20
	maxPerPhase    = 128
	maxComponents  = 500
	maxBundleBytes = 700 << 10
)

// group is the units of one bundle.
type group struct {
	name   string
	units  []*unit
	phases map[int][]*unit
	needs  []*group
	bytes  int
}

// assemble makes as few bundles as it can. Units part where they differ in what only a whole bundle has.
func assemble(name string, nodes []*node) (bundles []*v1alpha1.PlatformBundle) {
	var units []*unit
	for _, n := range nodes {
		units = append(units, n.units...)
	}
	nameUnits(units)
	needs := orderOf(nodes, units)
	levels, ordered := needs.levels(units)
	var groups []*group
	homes := map[*unit]*group{}
	for _, u := range ordered {
		var earlier []*group
		for _, other := range ordered {
			_, needed := needs[u][other]
			if needed && other.suspended && !u.suspended {
				u.owner.note("it does not wait for %s, which is suspended", other.owner.id)
			} else if needed {
				earlier = append(earlier, homes[other])
			}
		}
		at := slices.IndexFunc(groups, func(g *group) bool { return g.takes(u, levels[u], earlier) })
		if at < 0 {
			at, groups = len(groups), append(groups, &group{phases: map[int][]*unit{}})
		}
		homes[u] = groups[at]
		groups[at].add(u, levels[u], earlier)
	}
	nameGroups(name, groups)
	for _, g := range groups {
		bundles = append(bundles, g.bundle())
	}
	noteOutsideReferences(units)
	return bundles
}

func (g *group) takes(u *unit, level int, earlier []*group) bool {
	differs := func(other *unit) bool {
		return !reflect.DeepEqual(other.account, u.account) || other.suspended != u.suspended ||
			other.Substitute && u.Substitute && !other.variables.agreesWith(u.variables)
	}
	needsThis := func(other *group) bool { return other != g && other.reaches(g) }
	return !slices.ContainsFunc(g.units, differs) && !slices.ContainsFunc(earlier, needsThis) &&
		(g.phases[level] != nil || len(g.phases) < maxPhases) && len(g.phases[level]) < maxPerPhase &&
		len(g.units) < maxComponents && g.bytes+len(encode(u.Component)) < maxBundleBytes
}

func (g *group) reaches(other *group) bool {
	return g == other || slices.ContainsFunc(g.needs, func(needed *group) bool { return needed.reaches(other) })
}

func (g *group) add(u *unit, level int, earlier []*group) {
	g.units, g.phases[level] = append(g.units, u), append(g.phases[level], u)
	g.bytes += len(encode(u.Component))
	for _, needed := range earlier {
		if !g.reaches(needed) {
			g.needs = append(slices.DeleteFunc(g.needs, needed.reaches), needed)
		}
	}
}

// nameGroups gives the plain name to the first group that has nothing special about it.
func nameGroups(name string, groups []*group) {
	taken := sets.New(name)
	first := slices.IndexFunc(groups, func(g *group) bool { return g.units[0].account == nil && !g.units[0].suspended })
	for j, g := range groups {
		g.name = name
		if j != max(first, 0) {
			g.name = freeName(taken, name+"-"+g.units[0].Name)
		}
	}
}

func (g *group) bundle() *v1alpha1.PlatformBundle {
	b := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: g.name}}
	b.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PlatformBundle"))
	b.Spec.ServiceAccountRef, b.Spec.Suspend = g.units[0].account, g.units[0].suspended
	for _, needed := range g.needs {
		b.Spec.DependsOn = append(b.Spec.DependsOn, v1alpha1.Dependency{Name: needed.name})
	}
	for j, level := range slices.Sorted(maps.Keys(g.phases)) {
		phase := v1alpha1.Phase{Name: fmt.Sprintf("phase-%d", j+1)}
		for _, u := range g.phases[level] {
			phase.Components = append(phase.Components, u.Component)
			if u.timeout > phase.GetTimeout() {
				phase.Timeout = &metav1.Duration{Duration: u.timeout}
			}
			u.addTo(&b.Spec)
			if u.suspended {
				u.owner.note("it is suspended, and so is its bundle: run kubectl bundle resume %s to adopt it", g.name)
			}
		}
		b.Spec.Phases = append(b.Spec.Phases, phase)
	}
	return b
}

// addTo gives a bundle what a unit asks of it.
func (u *unit) addTo(spec *v1alpha1.PlatformBundleSpec) {
	if u.interval >= time.Second && u.interval < spec.GetInterval() {
		spec.Interval = &metav1.Duration{Duration: u.interval}
	}
	release := u.GetNamespace() + "/" + u.GetReleaseName()
	if u.isChart && !slices.Contains(spec.ImportedReleases, release) {
		spec.ImportedReleases = append(spec.ImportedReleases, release)
	}
	for _, namespace := range u.namespaces {
		if !slices.ContainsFunc(spec.Namespaces, func(n v1alpha1.Namespace) bool { return n.Name == namespace.Name }) {
			spec.Namespaces = append(spec.Namespaces, namespace)
		}
	}
	if !u.Substitute {
		return
	}
	spec.VarsFrom = u.variables.from
	if spec.Vars == nil {
		spec.Vars = map[string]string{}
	}
	for name, value := range u.variables.inline {
		if _, set := spec.Vars[name]; !set || u.variables.used.Has(name) {
			spec.Vars[name] = value
		}
	}
}

// nameUnits keeps the names of the other tool's objects where it can, those of charts first.
func nameUnits(units []*unit) {
	taken := sets.New[string]()
	for _, charts := range []bool{true, false} {
		for _, u := range units {
			if u.isChart != charts {
				continue
			}
			release, other := u.GetReleaseName(), u.Name+"-manifests"
			if charts {
				other = u.GetNamespace() + "-" + u.Name
			}
			u.Name = freeName(taken, u.Name, other)
			u.ReleaseName = ""
			if charts && release != u.Name {
				u.ReleaseName = release
			}
		}
	}
}

var notInLabels = regexp.MustCompile(`[^a-z0-9]+`)

// freeName takes the first of the names that is free, or numbers the last.
func freeName(taken sets.Set[string], names ...string) string {
	for j := 0; ; j++ {
		name, number := names[min(j, len(names)-1)], ""
		if j >= len(names) {
			number = fmt.Sprintf("-%d", j-len(names)+2)
		}
		name = notInLabels.ReplaceAllString(strings.ToLower(name), "-")
		name = strings.Trim(name[:min(len(name), maxName-len(number))], "-") + number
		if !taken.Has(name) {
			taken.Insert(name)
			return name
		}
	}
}

// noteOutsideReferences names the ConfigMaps and Secrets that bundles need and do not hold.
func noteOutsideReferences(units []*unit) {
	seen := sets.New[manifest.ID]()
	for _, u := range units {
		seen = seen.Union(u.holds)
	}
	for _, u := range units {
		for _, id := range u.references() {
			if !seen.Has(id) {
				seen.Insert(id)
				u.owner.note("the bundle refers to %s: keep it in the cluster, "+
					"and give it or a stand-in to check with -f", id)
			}
		}
	}
}
