// Package revision decides what a bundle's revisions are, and names the state that they put it in. It is the only
// writer of a record's current, previous and pending release, and makes no request.
package revision

import (
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// Goal is what a bundle asks for.
type Goal struct {
	*v1alpha1.PlatformBundle
	// Digest identifies the part of the spec that the output depends on.
	Digest string
}

// GoalOf counts a change of ServiceAccount as a change of spec, so that nothing is rolled out before its RBAC check.
func GoalOf(bundle *v1alpha1.PlatformBundle) Goal {
	goal := Goal{PlatformBundle: bundle, Digest: build.SpecDigest(&bundle.Spec)}
	if account := kube.AccountOf(&bundle.Spec); account != "" {
		goal.Digest = digest.Of(goal.Digest, account)
	}
	return goal
}

// Deleted reports whether the bundle is to be uninstalled.
func (g Goal) Deleted() bool { return !g.DeletionTimestamp.IsZero() }

// Timeout has the default for a phase that only a revision which was rolled back to has.
func (g Goal) Timeout(phase string) time.Duration {
	for i := range g.Spec.Phases {
		if g.Spec.Phases[i].Name == phase {
			return g.Spec.Phases[i].GetTimeout()
		}
	}
	return v1alpha1.DefaultPhaseTimeout
}

// Revisions is a bundle's record, with the plans of its releases.
type Revisions struct {
	*store.Record
	// Plan is that of Current, and PendingPlan that of Pending.
	Plan, PendingPlan *order.Plan
	// PreviousObjects holds those of Previous, as they were applied.
	PreviousObjects map[manifest.ID]*manifest.Object
}

// Open fits a loaded record to its bundle. State that is lost, or older than the bundle's status, is rebuilt.
func Open(record *store.Record, bundle *v1alpha1.PlatformBundle, around order.Surroundings) *Revisions {
	switch {
	case !record.Found:
		rebuild(record, bundle)
	case record.BundleUID != bundle.UID:
		inherit(record, around)
	case record.History.Behind(bundle.Status.History):
		record.Discard()
		rebuild(record, bundle)
	}
	record.BundleUID, record.Account = bundle.UID, kube.AccountOf(&bundle.Spec)
	r := &Revisions{Record: record, Plan: planOf(record.Current, around), PendingPlan: planOf(record.Pending, around)}
	if record.Current == nil {
		record.Spec = ""
	}
	previous := planOf(record.Previous, around)
	if previous != nil {
		r.PreviousObjects = previous.Objects()
	}
	if len(r.Successes) == 0 {
		r.numberRenders(previous)
		r.trimSuccesses(bundle.Spec.GetHistoryLimit())
	}
	if r.ConsentUsed == nil {
		r.presumeConsentUsed(GoalOf(bundle))
	}
	if !record.HasSpareSecrets() {
		record.MarkSaved()
	}
	return r
}

// planOf is for a release that was checked before it was stored.
func planOf(stored *release.Release, around order.Surroundings) *order.Plan {
	if stored == nil {
		return nil
	}
	plan, _ := order.Build(stored, around)
	return plan
}

// rebuild takes from the status what it can say of lost state. The inventory stays empty, so nothing is pruned, and
// the objects are taken back by their label as they are rendered.
func rebuild(record *store.Record, bundle *v1alpha1.PlatformBundle) {
	record.RollbackToken = bundle.Status.LastHandledRollback
	record.History = history.Ring(bundle.Status.History).Clone()
	succeeded := len(record.History) > 0 && record.History.Open() == nil
	record.Installed, record.Runs = map[string]release.Install{}, map[string]*hooks.Run{}
	for _, phase := range bundle.Status.Phases {
		for _, component := range phase.Components {
			installed := release.Install{Input: component.InstalledDigest, Revision: component.ReleaseRevision}
			if component.HooksPending {
				installed.Input, record.Runs[component.Name] = "", owedRun()
			}
			if installed.Input == "" && (!succeeded || bundle.Status.ObservedGeneration == bundle.Generation) {
				installed.Revision = max(installed.Revision-1, 0) // The next render repeats the one in the status.
			}
			record.Installed[component.Name] = installed
		}
	}
}

// inherit adapts the state of an earlier bundle of the same name, as after a restore from backup. Its renders are
// kept. Its inventory proves nothing about this bundle, and is dropped.
func inherit(record *store.Record, around order.Surroundings) {
	earlier, owed := Revisions{Record: record, Plan: planOf(record.Current, around)}, map[string]*hooks.Run{}
	for _, component := range record.Current.Components() {
		if earlier.HooksPending(component) {
			owed[component.Name] = owedRun()
		}
	}
	clear(record.Inventory)
	record.Runs, record.Rollback, record.PendingSpec, record.Generation = owed, nil, "", 0
	record.Spec, record.Complete, record.Settled, record.Clock = "", false, nil, store.Clock{}
	if record.Current != nil {
		record.Current, record.Previous = nil, record.Current
		record.Installed = installsOf(record.Previous)
	}
}

// owedRun stands for hooks that were pending when their run was lost. It is of no output, so the component's turn
// starts a run in its place.
func owedRun() *hooks.Run { return &hooks.Run{} }

func installsOf(r *release.Release) map[string]release.Install {
	installs := map[string]release.Install{}
	for _, component := range r.Components() {
		installs[component.Name] = component.Install
	}
	return installs
}

// Draft returns a copy for a preview to change.
func (r *Revisions) Draft() *Revisions {
	draft := *r
	draft.Record, draft.PreviousObjects = r.Copy(), maps.Clone(r.PreviousObjects)
	return &draft
}

// IDs lists the objects that the bundle holds, in no order.
func (r *Revisions) IDs() []manifest.ID {
	return slices.DeleteFunc(slices.Collect(maps.Keys(r.Inventory)), func(id manifest.ID) bool { return !r.Holds(id) })
}

// Caution adds to the warnings that last until the next revision.
func (r *Revisions) Caution(texts ...string) { r.Cautions = union(r.Cautions, texts) }

// NoteOrphans takes the components' deletionPolicy straight from the spec. It must count even if that spec is never
// rendered, or is rolled back, and it must be remembered once the component has left the spec.
func (r *Revisions) NoteOrphans(goal Goal) {
	if r.Plan == nil && len(r.Inventory) == 0 {
		return
	}
	current, previous := r.Current.ByName(), r.Previous.ByName()
	orphans := slices.DeleteFunc(slices.Clone(r.Orphans), func(name string) bool {
		return r.Complete && current[name] == nil && previous[name] == nil
	})
	for _, phase := range goal.Spec.Phases {
		for _, c := range phase.Components {
			orphans = slices.DeleteFunc(orphans, func(name string) bool { return name == c.Name })
			if c.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
				orphans = append(orphans, c.Name)
			}
		}
	}
	slices.Sort(orphans)
	r.Orphans = orphans
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
