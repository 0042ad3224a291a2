package build

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// instance is a component, as far as that shows which other it takes the place of.
type instance struct {
	name, chart string
	// release is namespace/name.
	release string
}

// former returns the Secrets of the render of the same chart that a component's next one takes the place of.
func (h secretHistory) former(it *item) map[manifest.ID]manifest.Fields {
	base := h.current
	if c := it.past.current; c != nil && c.Input == "" && len(c.Objects)+len(c.Hooks) == 0 {
		base = h.previous // It was postponed, so the current release has no render of it under any name.
	}
	stored := base.ByName()
	var before, after []instance
	for _, c := range stored {
		before = append(before, instance{name: c.Name, chart: chartOf(c), release: c.Release})
	}
	for _, other := range h.items {
		if stored[it.spec.Name] == nil && stored[other.spec.Name] == nil { // Only new ones can be rivals.
			after = append(after, other.instance())
		} else {
			after = append(after, instance{name: other.spec.Name})
		}
	}
	secrets := map[manifest.ID]manifest.Fields{}
	for id, secret := range stored[predecessor(it.instance(), before, after)].Secrets() {
		secrets[id] = secret.Fields()
	}
	return secrets
}

// instance reads only what no render changes, since those of a phase run at once.
func (it *item) instance() instance {
	i := instance{name: it.spec.Name, release: releaseName(it.spec)}
	if it.inputs.artifact != nil {
		i.chart = it.inputs.artifact.ChartName()
	} else {
		i.chart = chartOf(it.past.current)
	}
	return i
}

// chartOf returns the name of the chart that has made a stored render's Secrets, or nothing.
func chartOf(c *release.Component) string {
	for _, secret := range c.Secrets() {
		if c.Version != "" {
			name, _, _ := strings.Cut(secret.Origin.File, "/")
			return name
		}
	}
	return ""
}

// predecessor returns the name that a component had with the same chart, or nothing. It is its own, that of the same
// Helm release, or that of the only one that leaves its namespace if no other arrives there.
func predecessor(of instance, before, after []instance) string {
	for _, same := range []func(instance) bool{
		func(i instance) bool { return i.name == of.name },
		func(i instance) bool { return i.release == of.release },
	} {
		at := slices.IndexFunc(before, same)
		if at >= 0 && of.chart != "" && before[at].chart == of.chart {
			return before[at].name
		} else if at >= 0 {
			return ""
		}
	}
	leaving, arriving := of.peersIn(before, after), of.peersIn(after, before)
	if of.chart == "" || len(leaving) != 1 || len(arriving) != 1 {
		return ""
	}
	return leaving[0].name
}

// peersIn returns those of the same chart and namespace that have no counterpart among others.
func (i instance) peersIn(instances, others []instance) []instance {
	namespace, _, _ := strings.Cut(i.release, "/")
	return slices.DeleteFunc(slices.Clone(instances), func(peer instance) bool {
		same := func(other instance) bool { return other.name == peer.name || other.release == peer.release }
		return peer.chart != i.chart || !strings.HasPrefix(peer.release, namespace+"/") ||
			slices.ContainsFunc(others, same)
	})
}
