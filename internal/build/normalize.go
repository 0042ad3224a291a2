package build

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// normalizer turns a fresh render's documents into checked objects. In a stored render it does so again for the
// objects whose kind is no longer what it was taken to be.
type normalizer struct {
	cluster    Cluster
	references *references
	kinds      *kinds
	inventory  map[manifest.ID]store.Entry
}

func (n *normalizer) run(ctx context.Context, d *draft, past *past) {
	c := d.component
	stored, warnings := c.Objects, len(c.Warnings)
	c.Objects = nil
	var hooks []weighedHook
	for _, object := range stored {
		if !outdated(object, n.kinds.find(ctx, object.ID.GroupKind())) {
			c.Objects = append(c.Objects, object)
			continue
		}
		again := []manifest.Document{{Origin: object.Origin, Fields: object.Fields()}}
		hooks = append(hooks, n.addObjects(ctx, d, d.convert(again, n.cluster, n.references.redact))...)
	}
	if err := n.dropAsUnderHelm(ctx, d, past); err != nil {
		d.fail(err)
	}
	hooks = append(hooks, n.addObjects(ctx, d, d.documents)...)
	if len(hooks) > 0 {
		c.Hooks = sortHooks(hooks)
	}
	d.noteCRDs(len(c.Warnings) > warnings)
	d.documents = nil
	if stored := cmp.Or(past.current, past.pending); stored != nil && !d.reused {
		shareObjects(c.Objects, stored.Objects)
	}
}

// shareObjects puts stored objects in the place of fresh ones that are the same, so that two revisions keep one copy.
func shareObjects(fresh, stored []*manifest.Object) {
	byHash := make(map[string]*manifest.Object, len(stored))
	for _, object := range stored {
		byHash[object.Hash] = object
	}
	for i, object := range fresh {
		same := byHash[object.Hash]
		if same != nil && same.Origin == object.Origin && same.Unresolved == object.Unresolved {
			fresh[i] = same
		}
	}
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
// It returns the hooks among them.
func (n *normalizer) addObjects(ctx context.Context, d *draft, documents []manifest.Document) (hooks []weighedHook) {
	const mostAtOnce = 4 // Components are concurrent too, and a document may need a dry run.
	results := make([]normalized, len(documents))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i, document := range documents {
		documents[i].Fields = nil // Decoded, an object takes ten times the memory.
		group.Go(func() error {
			one := &results[i]
			defer fault.Recover(func(err error) { one.err = err })
			one.object, one.err = n.normalizeOne(ctx, d.namespace, document, func(text string) {
				one.warnings = append(one.warnings, manifest.IDOf(document.Fields).String()+" "+text)
			})
			one.hook = render.HookOf(document.Fields)
			return nil
		})
	}
	_ = group.Wait() // Errors are among the results.
	for i, one := range results {
		d.warn(one.warnings...)
		document := documents[i]
		switch hook := one.hook; {
		case one.err != nil:
			d.failAt(document, one.err)
		case hook != nil && d.component.Version != "" && !document.Origin.InCRDsDir(): // Only a chart has hooks.
			rules := release.HookRules{Events: hook.Events, Policies: hook.Policies}
			hooks = append(hooks, weighedHook{release.Hook{Object: one.object, HookRules: rules}, hook.Weight})
		default:
			d.component.Objects = append(d.component.Objects, one.object)
		}
	}
	return hooks
}

func (n *normalizer) normalizeOne(
	ctx context.Context, namespace string, document manifest.Document, warn func(string),
) (*manifest.Object, error) {
	gvk := manifest.KindOf(document.Fields)
	kind := n.kinds.find(ctx, gvk.GroupKind())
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
	return object, n.check(ctx, object, document.Fields)
}
