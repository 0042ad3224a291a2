// Package store stores what a bundle has rendered and applied, in a number of Secrets that follows the bundle's size
// and never its age. docs/state.md describes the format.
package store

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// Record is one bundle's state.
type Record struct {
	Bundle string
	State
	// Inventory lists every object that the bundle has, or is about to create.
	Inventory map[manifest.ID]*Entry
	// Current is the release that is being rolled out, or has been. Previous is the last other one that succeeded.
	Current, Previous *release.Release
	// Pending is the release that waits for approval.
	Pending *release.Release
	// Successes are the revisions whose renders are kept, newest first.
	Successes []Success

	// Found means that the record was read from the cluster.
	Found bool

	head struct {
		sync.Mutex
		// version is that of the stored head, if there is one, and confirmed is when that was last known to be so.
		version   string
		confirmed time.Time
	}
	// saved is nil if the record may differ from the stored one in any way.
	saved *snapshot
	// secrets holds the bundle's Secrets that are known to exist. A part that is damaged has no UID.
	secrets   map[string]types.UID
	locations map[*release.Release]location
}

// State is the progress of a bundle. It is part of the stored format.
type State struct {
	// BundleUID tells the bundle from an earlier one of the same name.
	BundleUID types.UID `json:"bundleUID"`
	// Generation is the bundle's when the state was saved.
	Generation int64 `json:"generation,omitempty"`
	// Spec is the digest of the phases from which Current was rendered.
	Spec string `json:"spec,omitempty"`
	// PendingSpec is the same for Pending.
	PendingSpec string `json:"pendingSpec,omitempty"`
	// Preview is what a rollout of Pending would do.
	Preview *Preview `json:"preview,omitempty"`
	// Account is the user as whom the releases were rendered, and empty for the operator.
	Account string `json:"account,omitempty"`
	// Lacks warns of the permissions that the ServiceAccount can roll out without, and should have.
	Lacks string `json:"lacks,omitempty"`
	// Complete means that Current has been rolled out and what it replaced has been pruned.
	Complete bool `json:"complete,omitempty"`
	// Unproven means that the inventory has outlived its release, so that the next rollout may prune nothing.
	Unproven bool `json:"unproven,omitempty"`
	// Settled holds, by name, the digest of each phase that has been ready in its present form.
	Settled map[string]string `json:"settled,omitempty"`
	// Clock times the phase that the rollout is in.
	Clock Clock `json:"clock,omitzero"`
	// Installed holds each component's render in the last release that succeeded.
	Installed map[string]release.Install `json:"installed,omitempty"`
	History   history.Ring               `json:"history,omitempty"`
	// Runs holds the last run of each component that has hooks.
	Runs map[string]*hooks.Run `json:"runs,omitempty"`
	// HeedsNulls means that the values have the nulls that only the last-applied annotation keeps.
	HeedsNulls bool `json:"heedsNulls,omitempty"`
	// Orphans lists the components whose deletionPolicy was Orphan when the spec last had them.
	Orphans []string `json:"orphans,omitempty"`
	// ConsentUsed holds, for each entry of spec.acceptDataLoss that is used, the hash of the CRD that it was used for,
	// or "" once that change is over. Nil, unlike empty, means that it is not known which are used.
	ConsentUsed map[string]string `json:"consentUsed,omitzero"`
	// Retired lists the adopted Helm releases that Helm no longer sees.
	Retired []string `json:"retired,omitempty"`
	// Rollback is set while Current stands in for what the spec asks for.
	Rollback *Rollback `json:"rollback,omitempty"`
	// RollbackToken is the last value of the rollback annotation that was served.
	RollbackToken string `json:"rollbackToken,omitempty"`
	// RegenerateToken is the last value of the regenerate annotation that was taken up, and Regenerating lists the
	// requests whose values are not rolled out yet.
	RegenerateToken string                 `json:"regenerateToken,omitempty"`
	Regenerating    []release.Regeneration `json:"regenerating,omitempty"`
	// Injected lists the objects outside the bundle that have been given its CA, or are about to be.
	Injected []manifest.ID `json:"injected,omitempty"`
	// Secrets holds the values from Secrets that live objects may have been given, to be kept out of messages. It is
	// replaced, and never changed in place.
	Secrets []string `json:"secrets,omitempty"`
	// Refused says why the last rollback and regenerate annotations did nothing.
	Refused v1alpha1.Refusals `json:"refused,omitzero"`
	// Cautions are the warnings that last until the next revision.
	Cautions []string `json:"cautions,omitempty"`
	// Left reports the objects that the last revision dropped and did not delete.
	Left []string `json:"left,omitempty"`
	// LeftObjects holds the objects that Left names.
	LeftObjects []manifest.ID `json:"leftObjects,omitempty"`
	// LeftUnnamed counts those for which Left had no room.
	LeftUnnamed int `json:"leftUnnamed,omitempty"`
}

// Preview is the status of a plan that waits for approval.
type Preview struct {
	// After identifies how far the rollout before it had got.
	After  string              `json:"after"`
	Status v1alpha1.PlanStatus `json:"status"`
}

// Rollback is what was given up.
type Rollback struct {
	// Spec is the digest of the spec, and Rejected holds each component's inputs, that are not to be tried again.
	Spec     string            `json:"spec"`
	Rejected map[string]string `json:"rejected,omitempty"`
	Message  string            `json:"message"`
	// Undone means that Current is what was given up, restored in its turn. The rollback ends when that succeeds.
	Undone bool `json:"undone,omitempty"`
}

// Clock is when a phase started.
type Clock struct {
	Phase string    `json:"phase"`
	Since time.Time `json:"since"`
}

// Entry is one object of an inventory. It is part of the stored format.
type Entry struct {
	manifest.ID
	Version string `json:"version"`
	order.Position
	apply.LastApplied
	// Existed means that the object was there before the bundle first applied it.
	Existed bool `json:"existed,omitempty"`
	// Guest marks a Namespace that the bundle uses and did not create.
	Guest bool `json:"guest,omitempty"`
	// Protected marks a Secret that holds a mesh's CA, which only a purge deletes.
	Protected bool   `json:"protected,omitempty"`
	Component string `json:"component,omitempty"`
	// Orphan marks an object that stays whatever its component's policy, as it is older than the bundle.
	Orphan bool `json:"orphan,omitempty"`
	// HelmRelease is set, as namespace/name, for an object that only an adopted release has. The bundle does not hold
	// it, and only prunes it.
	HelmRelease string `json:"helmRelease,omitempty"`
	// Migration is set for a CRD whose objects are leaving an old version.
	Migration *Migration `json:"migration,omitempty"`
	// Ended is how a Job that expires was seen to end.
	Ended health.Ending `json:"ended,omitempty"`
}

// WasApplied reports whether the bundle, or a Helm release that it adopts, is known to have applied the object.
func (e *Entry) WasApplied() bool { return e.UID != "" || e.HelmRelease != "" }

// Held reports whether the entry, which may be nil, makes the object the bundle's.
func (e *Entry) Held() bool { return e != nil && e.HelmRelease == "" }

// Migration is the progress toward one form of a CRD. It is part of the stored format.
type Migration struct {
	Hash string `json:"hash"`
	crdmigrate.Progress
}

// NewRecord returns the record of a bundle that has no state.
func NewRecord(bundle string) *Record {
	return &Record{
		Bundle: bundle, Inventory: map[manifest.ID]*Entry{},
		secrets: map[string]types.UID{}, locations: map[*release.Release]location{},
	}
}

// Orphaned reports whether an entry's object is to be left in place when it leaves the bundle.
func (r *Record) Orphaned(entry *Entry) bool {
	return entry.Orphan || slices.Contains(r.Orphans, entry.Component)
}

// Lose notes which Secrets are gone. If the record was stored in any, the next Save writes them again.
func (r *Record) Lose(gone func(types.UID) bool) {
	before := len(r.secrets)
	maps.DeleteFunc(r.secrets, func(_ string, uid types.UID) bool { return uid != "" && gone(uid) })
	if _, stored := r.secrets[headName(r.Bundle)]; !stored {
		r.head.version = ""
	}
	if len(r.secrets) < before {
		r.saved = nil
	}
}

// Discard leaves a record as if it had not been found, but for what is safer to remember.
// Save overwrites the stored one.
func (r *Record) Discard() {
	r.State = State{Retired: r.Retired, Injected: r.Injected, Secrets: r.Secrets}
	r.Found, r.Current, r.Previous, r.Pending = false, nil, nil, nil
	r.Successes = nil
	clear(r.Inventory)
}

// held returns the releases that stay in memory, any of which may be nil.
func (r *Record) held() [3]*release.Release {
	return [3]*release.Release{r.Current, r.Previous, r.Pending}
}

// has reports whether a document is known to be stored whole.
func (r *Record) has(at location) bool {
	return at.root.Parts > 0 &&
		!slices.ContainsFunc(at.names(r.Bundle), func(name string) bool { return r.secrets[name] == "" })
}

// Holds reports whether the inventory makes an object the bundle's.
func (r *Record) Holds(id manifest.ID) bool { return r.Inventory[id].Held() }
