// Package report presents what a bundle would do, with no Secret value in it.
package report

import (
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// Report is a masked preview. Its JSON is a published format.
type Report struct {
	Bundle string `json:"bundle"`
	// Digest identifies the output. It is empty if the bundle could not be rendered.
	Digest string `json:"digest,omitempty"`
	// AwaitingApproval means that the output is the one in status.plan.
	AwaitingApproval bool `json:"awaitingApproval"`
	// Changed means that the operator has something to do.
	Changed    bool                     `json:"changed"`
	Phases     []string                 `json:"phases,omitempty"`
	Versions   []v1alpha1.VersionChange `json:"versions,omitempty"`
	Changes    []Change                 `json:"changes"`
	Unchanged  int                      `json:"unchanged"`
	Hooks      []Hook                   `json:"hooks,omitempty"`
	Migrations []engine.Migration       `json:"migrations,omitempty"`
	// SpecOnly means that the cluster's objects could not be read, so that Changes has only the bundle itself.
	SpecOnly bool `json:"specOnly,omitempty"`
	// Paused holds the changes that follow once their objects are unpaused.
	Paused []Change `json:"paused,omitempty"`
	// HelmReleases are those that are taken over, as namespace/name.
	HelmReleases []string `json:"helmReleases,omitempty"`
	// Regenerated names the Secrets and keys that get new generated values.
	Regenerated []string `json:"regenerated,omitempty"`
	// Deferred names the components that are rendered again when their phase starts.
	Deferred []string `json:"deferred,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Findings
}

// Findings is what there is to say about a bundle, with or without a cluster.
type Findings struct {
	// Conversions tell of objects that are written for an API that the cluster no longer serves.
	Conversions []string `json:"conversions,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	Faults      []Fault  `json:"faults,omitempty"`
}

// Fault is what would stall the bundle.
type Fault struct {
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`
}

// Change is the fate of one object. One with no Phase comes after the last.
type Change struct {
	Action decide.Verb `json:"action"`
	manifest.ID
	Version   string `json:"version"`
	Phase     string `json:"phase,omitempty"`
	Component string `json:"component,omitempty"`
	Why       string `json:"why,omitempty"`
	Restarts  bool   `json:"restarts,omitempty"`
	Diff      string `json:"diff,omitempty"`
	// SecretValueChanges means that a key of a Secret gets another value, or goes.
	SecretValueChanges bool `json:"secretValueChanges,omitempty"`

	onlyChangesOwner bool
}

// Hook is a hook that runs.
type Hook struct {
	Event string `json:"event"`
	manifest.ID
	Phase     string `json:"phase,omitempty"`
	Component string `json:"component"`
}

// NewReport masks a preview. With full, objects that are created get a diff too.
func NewReport(bundle string, f *engine.Preview, full bool) *Report {
	secrets := SecretsOf(f.Plan)
	for _, c := range slices.Concat(f.Changes, f.Paused) {
		secrets = append(secrets, c.Before, c.After)
	}
	mask := NewMask(f.Secrets, secrets)
	r := &Report{
		Bundle: bundle, AwaitingApproval: f.Held, Versions: f.Versions, Changes: []Change{}, Unchanged: f.Unchanged,
		Regenerated: f.Regenerated,
		Migrations:  f.Migrations, HelmReleases: f.Releases, Notes: f.Notes,
		Findings: FindingsOf(f.Plan, f.Warnings, f.Faults, mask),
	}
	if f.Plan != nil {
		r.Digest = f.Plan.Digest
		for _, phase := range f.Plan.Phases {
			r.Phases = append(r.Phases, phase.Name)
			for _, component := range phase.Components {
				if component.Provisional {
					r.Deferred, r.Changed = append(r.Deferred, component.Name), r.Changed || len(component.Objects) == 0
				}
			}
		}
	}
	for _, c := range f.Changes {
		r.Changes = append(r.Changes, masked(c, mask, full))
	}
	for _, c := range f.Paused {
		r.Paused = append(r.Paused, masked(c, mask, full))
	}
	for _, hook := range f.Hooks {
		r.Hooks = append(r.Hooks, Hook{Event: hook.Event, ID: hook.ID, Phase: hook.Phase, Component: hook.Component})
	}
	r.Changed = r.Changed || f.Held || len(r.Changes)+len(r.Hooks)+len(r.Migrations)+len(r.HelmReleases) > 0
	return r
}

func masked(c decide.Change, mask Mask, full bool) Change {
	change := Change{
		Action: c.Action, ID: c.ID, Version: c.Version, Phase: c.Phase, Component: c.Component, Why: mask.Text(c.Why),
		Restarts: c.Restarts, SecretValueChanges: c.ChangesSecretValue(), onlyChangesOwner: onlyChangesOwner(c),
	}
	if c.Before != nil || full && c.After != nil {
		change.Diff = diff(mask.Pair(c.Before, c.After, c.Tainted))
	}
	return change
}

// SecretsOf returns the Secrets of a plan, which may be nil, and of its hooks.
func SecretsOf(p *order.Plan) []manifest.Fields {
	if p == nil {
		return nil
	}
	var secrets []manifest.Fields
	add := func(object *manifest.Object) {
		if object.ID.Is(manifest.Secret) {
			secrets = append(secrets, object.Fields())
		}
	}
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			add(step.Object)
		}
		for _, component := range phase.Components {
			for _, hook := range component.Hooks {
				add(hook.Object)
			}
		}
	}
	return secrets
}

// FindingsOf masks warnings and faults, and adds those of a plan, which may be nil.
func FindingsOf(p *order.Plan, warnings []string, faults []*fault.Fault, mask Mask) Findings {
	var found Findings
	for _, f := range faults {
		found.Faults = append(found.Faults, Fault{Reason: f.Reason, Message: mask.Text(f.Message)})
	}
	add := func(to *[]string, prefix string, texts []string) {
		for _, text := range texts {
			*to = append(*to, mask.Text(prefix+text))
		}
	}
	add(&found.Warnings, "", warnings)
	if p == nil {
		return found
	}
	for _, phase := range p.Phases {
		for _, component := range phase.Components {
			place := release.Place(phase.Name, component.Name) + ": "
			add(&found.Warnings, place, component.Warnings)
			add(&found.Conversions, place, component.Conversions)
		}
	}
	add(&found.Warnings, "", p.Warnings)
	return found
}
