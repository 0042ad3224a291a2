package helmimport

import (
	"fmt"
	"slices"
)

// maxPhases is the API's bound.
const maxPhases = 20

// arrange puts each release in the earliest phase that comes after all that it needs.
func arrange(releases []*release, namespaceLabels map[string]map[string]string, result *Result) [][]*release {
	return phasesOf(releases, findNeeds(releases, namespaceLabels, result))
}

// graph holds the needs of each release, at most one for a provider.
type graph map[*release][]need

func (g graph) reaches(from, to *release) bool {
	seen := map[*release]bool{from: true}
	for queue := []*release{from}; len(queue) > 0; queue = queue[1:] {
		for _, n := range g[queue[0]] {
			if !seen[n.provider] {
				seen[n.provider], queue = true, append(queue, n.provider)
			}
		}
	}
	return seen[to]
}

// phasesOf gives releases that certainly need each other one phase, in which the operator orders their objects.
func phasesOf(releases []*release, needs []need) [][]*release {
	g := graph{}
	for _, certain := range []bool{true, false} {
		for _, n := range needs {
			known := slices.ContainsFunc(g[n.user], func(other need) bool { return other.provider == n.provider })
			if n.certain == certain && !known && (certain || !g.reaches(n.provider, n.user)) {
				g[n.user] = append(g[n.user], n)
			}
		}
	}
	levels := map[*release]int{}
	for moved := true; moved; {
		moved = false
		for _, r := range releases {
			for _, n := range g[r] {
				level, word := levels[n.provider]+1, "after"
				if level > levels[r] && (level == maxPhases || g.reaches(n.provider, r)) {
					level, word = level-1, "with"
				}
				if level > levels[r] {
					levels[r], moved = level, true
					r.because = fmt.Sprintf(", %s %s for its %s", word, n.provider.name, n.what)
				}
			}
		}
	}
	phases := make([][]*release, maxPhases)
	for _, r := range releases {
		phases[levels[r]] = append(phases[levels[r]], r)
	}
	return slices.DeleteFunc(phases, func(phase []*release) bool { return len(phase) == 0 })
}
