package engine

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Forecast is what the engine would do about a bundle. Nothing in it is masked. In its lists, what has no Phase comes
// after the last phase.
type Forecast struct {
	// Plan is nil if the bundle could not be rendered.
	Plan *order.Plan
	// Held means that Plan is the stored output that waits for approval.
	Held       bool
	Versions   []v1alpha1.VersionChange
	Changes    []Change
	Unchanged  int
	Hooks      []HookRun
	Migrations []Migration
	// Releases are the Helm releases that are taken over, as namespace/name.
	Releases []string
	// Regenerated names the Secrets and keys that get new generated values.
	Regenerated []string
	// Notes say what qualifies the forecast as a whole.
	Notes, Warnings []string
	Faults          []*fault.Fault
	// Secrets holds the values that came from Secrets.
	Secrets []string
}

// Action is what happens to an object.
type Action string

// The actions. All but Keep are writes.
const (
	Create   Action = "create"
	Update   Action = "update"
	Recreate Action = "recreate"
	Adopt    Action = "adopt"
	Prune    Action = "prune"
	// Keep is for an object that leaves the bundle and stays in the cluster.
	Keep Action = "keep"
)

// Change is the fate of one object.
type Change struct {
	Action                    Action
	ID                        manifest.ID
	Version, Phase, Component string
	// Why is given where the action alone would surprise.
	Why string
	// Before is the part of the live object that the write concerns, and After what is sent. Either may be nil.
	Before, After manifest.Fields
	// Tainted means that Before may hold a value from a Secret that is not among Forecast.Secrets.
	Tainted bool
	// Restarts means that a workload's pods are replaced.
	Restarts bool
}

// HookRun is a hook that runs.
type HookRun struct {
	ID                      manifest.ID
	Event, Phase, Component string
}

// Migration is a CRD whose objects are moved to another version, or that drops one.
type Migration struct {
	CRD string `json:"crd"`
	// From lists the other versions in which objects may be stored, and Dropped the versions that go.
	From    []string `json:"from,omitempty"`
	To      string   `json:"to"`
	Dropped []string `json:"dropped,omitempty"`
	// Objects is nil if they cannot be counted.
	Objects *int64 `json:"objects,omitempty"`
}
