package fleet

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/rollout"
)

// catalog holds a fleet's revisions by digest.
type catalog struct{ revisions map[string]*revision }

// revision is a Content, and the digests of what it gives each cluster. The specs themselves are not kept.
type revision struct {
	*content.Content
	copies []string
	// wants holds two answers for each cluster: a relabelled one is asked about under its old labels and its new.
	wants map[string][]labelledWant
}

type labelledWant struct {
	labels map[string]string
	want   rollout.Want
}

func newCatalog() *catalog { return &catalog{revisions: map[string]*revision{}} }

func (c *catalog) add(key string, added *content.Content) {
	if c.revisions[key] != nil {
		return
	}
	r := &revision{Content: added, wants: map[string][]labelledWant{}}
	for _, copied := range added.Copies {
		r.copies = append(r.copies, copyName(copied))
	}
	c.revisions[key] = r
}

func (c *catalog) keep(digests []string) {
	maps.DeleteFunc(c.revisions, func(key string, _ *revision) bool { return !slices.Contains(digests, key) })
}

// content returns nil for a revision that is not stored.
func (c *catalog) content(key string) *content.Content {
	if r := c.revisions[key]; r != nil {
		return r.Content
	}
	return nil
}

// Want implements rollout.Catalog.
func (c *catalog) Want(key, cluster string, labels map[string]string) (rollout.Want, bool) {
	r := c.revisions[key]
	if r == nil {
		return rollout.Want{}, false
	}
	known := r.wants[cluster]
	if i := slices.IndexFunc(known, func(w labelledWant) bool { return maps.Equal(w.labels, labels) }); i >= 0 {
		return known[i].want, true
	}
	want := rollout.Want{Copies: r.copies, Operator: r.Operator != nil}
	if spec, err := r.For(cluster, labels); err != nil {
		want.Fault = fault.From(err)
	} else {
		want.Spec = member.SpecDigest(spec)
		want.Content = want.Spec // The spec has digests of the copies and of the operator.
	}
	r.wants[cluster] = append([]labelledWant{{labels, want}}, known[:min(len(known), 1)]...)
	return want, true
}

// Versions implements rollout.Catalog.
func (c *catalog) Versions(from, to string) []v1alpha1.VersionChange {
	return c.content(to).Versions(c.content(from))
}
