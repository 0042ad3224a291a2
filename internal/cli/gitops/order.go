package gitops

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// graph holds, for each unit, those that it needs and how many phases it must come after them.
type graph map[*unit]map[*unit]int

// orderOf takes the needs that are declared first. One that would close a cycle is passed over.
func orderOf(nodes []*node, units []*unit) graph {
	g := graph{}
	for _, u := range units {
		g[u] = map[*unit]int{}
	}
	for _, u := range units {
		for _, earlier := range u.follows {
			g.add(u, earlier, 1)
		}
	}
	for _, u := range units {
		for _, n := range u.owner.lineage() {
			g.addDeclared(u, n, nodes, map[*node]bool{})
		}
	}
	for _, u := range units {
		for _, other := range units {
			if other.holds.HasAny(u.references()...) {
				g.add(u, other, 1)
			}
		}
	}
	for _, u := range units {
		for _, other := range units {
			if u.uses.Difference(u.defines).Intersection(other.defines).Len() > 0 {
				g.add(u, other, 0)
			}
		}
	}
	return g
}

// addDeclared has a unit follow all that a node depends on, also through nodes that have no unit.
func (g graph) addDeclared(u *unit, n *node, nodes []*node, seen map[*node]bool) {
	for _, id := range n.after {
		at := slices.IndexFunc(nodes, func(other *node) bool { return other.id == id && !other.staying })
		if at < 0 {
			n.note("it depends on %s, which is not imported: nothing waits for that any more", id)
			continue
		}
		needed := nodes[at]
		if seen[needed] {
			continue
		}
		seen[needed] = true
		isOwn := slices.Contains(u.owner.lineage(), needed)
		for _, other := range nodes {
			if other != needed && (isOwn || !slices.Contains(other.lineage(), needed)) {
				continue
			}
			for _, earlier := range other.units {
				if earlier.owner != u.owner && !g.add(u, earlier, 1) && other == needed {
					n.gap("its dependsOn on %s closes a cycle, and is not carried over", id)
				}
			}
		}
		g.addDeclared(u, needed, nodes, seen)
	}
}

func (g graph) add(u, earlier *unit, phases int) bool {
	if g[earlier] == nil || g.reaches(earlier, u, map[*unit]bool{}) {
		return false
	}
	g[u][earlier] = max(g[u][earlier], phases)
	return true
}

func (g graph) reaches(from, to *unit, seen map[*unit]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	for next := range g[from] {
		if g.reaches(next, to, seen) {
			return true
		}
	}
	return false
}

// levels returns the earliest phase of each unit, and the units in an order in which each follows what it needs.
func (g graph) levels(units []*unit) (levels map[*unit]int, ordered []*unit) {
	levels = map[*unit]int{}
	var visit func(*unit) int
	visit = func(u *unit) int {
		if level, done := levels[u]; done {
			return level
		}
		level := 0
		for _, earlier := range units {
			if phases, needed := g[u][earlier]; needed {
				level = max(level, visit(earlier)+phases)
			}
		}
		levels[u], ordered = level, append(ordered, u)
		return level
	}
	for _, u := range units {
		visit(u)
	}
	slices.SortStableFunc(ordered, func(a, b *unit) int { return levels[a] - levels[b] })
	return levels, ordered
}

// references lists the ConfigMaps and Secrets that a unit is built from.
func (u *unit) references() (ids []manifest.ID) {
	for _, ref := range u.ValuesFrom {
		ids = append(ids, valuesID(ref))
	}
	if u.Substitute {
		for _, ref := range u.variables.from {
			ids = append(ids, varsID(ref))
		}
	}
	return append(ids, source.References(u.Source)...)
}
