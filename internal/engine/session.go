package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// session is what is remembered of a bundle between passes. Losing it costs a few reads, and nothing else.
type session struct {
	cluster *kube.Cluster
	record  *store.Record
	// unsaved means that record is ahead of the store.
	unsaved bool
	// plan is that of record.Current, and previous holds the objects of record.Previous.
	plan     *order.Plan
	previous map[manifest.ID]*manifest.Object
	// pending is the plan of record.Pending.
	pending *order.Plan

	// ignoredNulls identifies the spec with the nulls that its stored render was made without.
	ignoredNulls string

	// steady is set while the last pass found nothing to do.
	steady *steady

	// changed is when the session began, took a new release, or first saw its bundle deleted.
	changed time.Time
	deleted bool
	arrival *arrival
	// handingOver means that objects have left the inventory for other bundles, which are told once that is saved.
	handingOver bool

	redactor     redactor
	reader       reader
	memos        map[manifest.ID]*memo
	rules        map[v1alpha1.ReadinessRule]*health.Rule
	restingHooks map[string]restingHook
	keeper       *certs.Keeper
	bounded      boundedWaits
	// jobs holds the Jobs that may have our finalizer.
	jobs map[manifest.ID]bool
	// degradedSince is when a bundle that still shows Ready stopped being so.
	degradedSince time.Time
	// kept lists the objects that the uninstall has left in place.
	kept []manifest.ID
	// strandedCRDs warns of those that have lost their conversion webhook.
	strandedCRDs []string
	// farewell is set once only the state and the finalizer are left to remove.
	farewell *farewell

	// losses is guarded by Engine.mu.
	losses losses
}

// open returns a bundle's session, from the store if there is none in memory.
func (e *Engine) open(ctx context.Context, c *kube.Cluster, bundle *v1alpha1.PlatformBundle) (*session, error) {
	e.mu.Lock()
	s := e.sessions[bundle.Name]
	e.mu.Unlock()
	account := kube.AccountOf(&bundle.Spec)
	if s != nil && s.record.BundleUID == bundle.UID && s.cluster.Account == account {
		return s, e.noteLosses(ctx, s)
	}
	e.drop(bundle.Name)

	c, err := c.As(account)
	if err != nil {
		return nil, err
	}
	record, err := e.Store.Load(ctx, bundle.Name)
	if err != nil {
		return nil, err
	}
	emptyVault, err := e.checkHeritage(ctx, record, bundle, account)
	if err != nil {
		return nil, err
	}
	switch {
	case outlived(record, bundle):
		log.FromContext(ctx).Info("The stored state is older than the bundle's status, and will be rebuilt")
		record.Discard()
		rebuild(record, bundle)
	case !record.Found:
		rebuild(record, bundle)
	case record.BundleUID != bundle.UID:
		inherit(record)
	}
	record.BundleUID, record.Account = bundle.UID, account
	s = &session{cluster: c, record: record, memos: map[manifest.ID]*memo{}, keeper: certs.NewKeeper(e.Options.Options, c)}
	s.changed = time.Now()
	s.keeper.StartFrom(emptyVault)
	s.rules, s.restingHooks = map[v1alpha1.ReadinessRule]*health.Rule{}, map[string]restingHook{}
	s.reader = reader{served: bundle.Status.LastHandledReconcile, referenced: map[manifest.ID]string{}}
	if record.Current == nil {
		record.Spec = ""
	} else {
		s.plan, _ = order.Build(record.Current, c.Surroundings()) // It was checked before it was stored.
	}
	if record.Previous != nil {
		previous, _ := order.Build(record.Previous, c.Surroundings())
		s.previous = previous.Objects()
	}
	if record.Pending != nil {
		s.pending, _ = order.Build(record.Pending, c.Surroundings())
	}
	e.claims.set(bundle.Name, s.inventory())

	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions[bundle.Name] = s
	return s, nil
}

// rebuild takes from the status what it can say of lost state. The inventory stays empty, so nothing is pruned, and
// the objects are taken back by their label as they are rendered.
func rebuild(record *store.Record, bundle *v1alpha1.PlatformBundle) {
	record.RollbackToken = bundle.Status.LastHandledRollback
	record.History = history.Ring(bundle.Status.History).Clone()
	succeeded := len(record.History) > 0 && record.History.Open() == nil
	record.Installed = map[string]release.Install{}
	for _, phase := range bundle.Status.Phases {
		for _, component := range phase.Components {
			revision := component.ReleaseRevision
			if !succeeded || bundle.Status.ObservedGeneration == bundle.Generation {
				revision-- // The next render repeats the one in the status.
			}
			record.Installed[component.Name] = release.Install{Revision: max(revision, 0)}
		}
	}
}

// inherit adapts the state of an earlier bundle of the same name, as after a restore from backup. Its renders are
// kept, with their generated passwords. Its inventory proves nothing about this bundle, and is dropped.
func inherit(record *store.Record) {
	clear(record.Inventory)
	record.Runs, record.Rollback, record.PendingSpec, record.Generation = nil, nil, "", 0
	record.Spec, record.Complete, record.Settled, record.Clock = "", false, nil, store.Clock{}
	if record.Current != nil {
		record.Current, record.Previous = nil, record.Current
		record.Installed = installsOf(record.Previous)
	}
}

func installsOf(r *release.Release) map[string]release.Install {
	installs := map[string]release.Install{}
	for _, component := range r.Components() {
		installs[component.Name] = component.Install
	}
	return installs
}

func (s *session) inventory() []manifest.ID { return slices.Collect(maps.Keys(s.record.Inventory)) }

// settled reports whether a phase has been ready in its present form.
func (s *session) settled(phase *order.Phase) bool {
	return s.record.Settled[phase.Name] == phase.Digest && !phase.Provisional()
}
