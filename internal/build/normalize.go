package build

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// normalize turns a fresh render's documents into checked objects. In a stored render it does so again for the
// objects whose kind is no longer what it was taken to be.
func (r *run) normalize(ctx context.Context, it *item, kinds *kinds) {
	c := it.component
	stored := c.Objects
	c.Objects = nil
	for _, object := range stored {
		if !outdated(object, kinds.find(ctx, object.ID.GroupKind())) {
			c.Objects = append(c.Objects, object)
			continue
		}
		again := []manifest.Document{{Origin: object.Origin, Fields: object.Fields()}}
		r.addObjects(ctx, it, kinds, r.convert(it, again))
	}
	if err := r.dropAsUnderHelm(ctx, it, kinds); err != nil {
		it.fail(err)
	}
	r.addObjects(ctx, it, kinds, it.documents)
	if len(it.hooks) > 0 {
		c.Hooks = sortHooks(it.hooks)
	}
	it.documents, it.artifact = nil, nil
}

// outdated: the kind has become known, has changed its scope, or has lost the version in an upgrade of the cluster.
func outdated(object *manifest.Object, kind *kind) bool {
	if manifest.BuiltIn(object.ID.Group) && (kind == nil || !slices.Contains(kind.Served, object.Version)) {
		return true
	}
	return kind != nil && (object.Unresolved || kind.Namespaced != (object.ID.Namespace != ""))
}

// normalized is what came of one document.
type normalized struct {
	object   *manifest.Object
	hook     *render.Hook
	warnings []string
	err      error
}

// addObjects works on documents concurrently, as a chart's CRDs can be megabytes, and adds them in their order.
func (r *run) addObjects(ctx context.Context, it *item, kinds *kinds, documents []manifest.Document) {
	const mostAtOnce = 4 // Components are concurrent too, and a document may need a dry run.
	results := make([]normalized, len(documents))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i, document := range documents {
		documents[i].Fields = nil // Decoded, an object takes ten times the memory.
		group.Go(func() error {
			n := &results[i]
			defer fault.Recover(func(err error) { n.err = err })
			n.object, n.err = r.normalizeOne(ctx, it.spec.GetNamespace(), kinds, document, func(text string) {
				n.warnings = append(n.warnings, manifest.IDOf(document.Fields).String()+" "+text)
			})
			n.hook = render.HookOf(document.Fields)
			return nil
		})
	}
	_ = group.Wait() // Errors are among the results.
	for i, n := range results {
		it.warn(n.warnings...)
		document := documents[i]
		switch hook := n.hook; {
		case n.err != nil:
			it.failAt(document, n.err)
		case hook != nil && it.component.Version != "" && !document.Origin.InCRDsDir(): // Only a chart has hooks.
			rules := release.HookRules{Events: hook.Events, Policies: hook.Policies}
			it.hooks = append(it.hooks, weighedHook{release.Hook{Object: n.object, HookRules: rules}, hook.Weight})
		default:
			it.component.Objects = append(it.component.Objects, n.object)
		}
	}
}

func (r *run) normalizeOne(
	ctx context.Context, namespace string, kinds *kinds, document manifest.Document, warn func(string),
) (*manifest.Object, error) {
	gvk := manifest.KindOf(document.Fields)
	kind := kinds.find(ctx, gvk.GroupKind())
	if err := checkServed(document.Fields, kind); err != nil {
		return nil, err
	}
	surroundings := manifest.Context{Namespace: namespace, Unresolved: kind == nil}
	if kind != nil {
		surroundings.Namespaced = kind.Namespaced
		if !manifest.BuiltIn(gvk.Group) && manifest.HasNulls(document.Fields) {
			schemas, err := kind.schemas()
			if err != nil {
				return nil, err
			}
			surroundings.Schema = schemas[gvk.Version]
		}
	}
	merged, err := customize.DedupeEnv(document.Fields)
	if err != nil {
		return nil, invalidf("%s %v", manifest.IDOf(document.Fields), err)
	}
	for _, warning := range merged {
		warn(warning)
	}
	if manifest.LacksStrategy(document.Fields) {
		warn("has a conversion webhook and no strategy, so the strategy Webhook is used")
	}
	object, err := manifest.Normalize(document, surroundings)
	if err != nil {
		return nil, invalidf("%s: %v", manifest.IDOf(document.Fields), err)
	}
	return object, r.check(ctx, object, document.Fields)
}
