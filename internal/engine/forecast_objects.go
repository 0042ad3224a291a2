package engine

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// prospect is one step on its way to a Change.
type prospect struct {
	step *order.Step
	// write is nil where the engine would first wait for something.
	write *write
	// Change has no Action for an object that stays as it is.
	Change
	warning string
	err     error
}

// foreseeObjects judges every step as if all before it were done.
func (s *seer) foreseeObjects(ctx context.Context) (err error) {
	runs := s.record.Runs
	defer func() { s.record.Runs = runs }()
	s.record.Runs, s.record.Complete, s.outcomes = nil, true, map[*order.Step]outcome{}
	certified := s.plan
	if s.query.Stateless {
		certified = nil // Without the CA, every certificate would seem to need a new one.
	}
	if s.trust, err = s.keeper.Foresee(ctx, s.bundle, s.record, certified, s.now); err != nil {
		return err
	}
	if s.trust.Fault != nil && s.trust.Obstacle {
		s.forecast.Faults, s.trust.Obstacle = append(s.forecast.Faults, s.trust.Fault), false
	} else if s.trust.Fault != nil {
		s.notes = append(s.notes, s.trust.Fault.Message)
	}
	var prospects []*prospect
	var jobs []func()
	for _, phase := range s.plan.Phases {
		for _, step := range phase.Steps {
			if s.outcomes[step] = (outcome{applied: true, ready: true}); step.Placeholder {
				continue
			} else if step.Shared {
				s.awaitCRD(step) // For its warning.
				continue
			}
			p := &prospect{step: step, Change: Change{ID: step.ID, Version: step.Version, Phase: phase.Name, Component: step.Component}}
			open, err := s.judgeProspect(ctx, p)
			if err != nil {
				return err
			} else if open {
				jobs = append(jobs, func() { p.err = s.try(ctx, p) })
			}
			prospects = append(prospects, p)
		}
	}
	sideBySide(jobs)
	for _, p := range prospects {
		s.enter(p)
	}
	s.foreseeInjections()
	return s.foreseeMigrations(ctx, prospects)
}

// judgeProspect reports whether the object has to be looked at.
func (s *seer) judgeProspect(ctx context.Context, p *prospect) (bool, error) {
	id := p.step.ID
	if s.record.Inventory[id] == nil { // It is entered when its component is rendered for good.
		s.record.Inventory[id] = &store.Entry{ID: id, Version: p.step.Version}
	}
	if entry := s.record.Inventory[id]; entry.UID == "" {
		entry.Existed = true // This has the engine look before it writes.
	}
	kind := s.kinds.get(id.GroupKind())
	switch {
	case p.step.Unresolved:
		p.Why = "once a CRD or an API serves its kind"
		return true, nil
	case !kind.Serves(p.step.Version):
		return true, nil
	case id.Namespace != "" && s.cluster.Watches.Namespace(id.Namespace) == nil:
		if s.plan.Steps[manifest.NewID(manifest.Namespace, "", id.Namespace)] == nil {
			p.Why = "once Namespace " + id.Namespace + " exists, which the bundle does not make"
		}
		p.Action, p.After = Create, p.step.Fields()
		return false, nil
	}
	drifts := len(s.drifts)
	w, verdict, err := s.judge(ctx, p.step, true)
	switch p.write = w; {
	case w != nil, err != nil:
		return true, err
	case verdict.applied, len(s.drifts) > drifts:
	case verdict.reason == v1alpha1.ReasonObjectFailed:
		p.warning = verdict.detail
	case verdict.reason != "":
		p.err = fault.Blockedf(verdict.reason, "%s", verdict.detail)
	default:
		p.Why = verdict.detail
		return true, nil
	}
	return false, nil
}

// try runs beside others.
func (s *seer) try(ctx context.Context, p *prospect) error {
	w := p.write
	if w == nil {
		return s.tryLater(ctx, p)
	}
	w.send(ctx, s.pass)
	f, refused := errors.AsType[*fault.Fault](w.err)
	switch {
	case w.withheld != nil:
		return nil
	case w.result.Found && w.result.Live.Deleting, w.Live == nil && errors.Is(w.err, readonly.ErrWrite):
		if p.Action, p.After = Create, p.step.Fields(); w.entry.UID != "" {
			p.Why = "was deleted"
		}
		return nil
	case w.result.Found:
		return conflictOver(w.Live)
	case errors.Is(w.err, readonly.ErrDelete):
		p.Action, p.Why = Recreate, "changes its scope"
	case errors.Is(w.err, readonly.ErrWrite), refused && f.Reason == v1alpha1.ReasonUnsafeCRDChange: // The survey reports that.
		p.Action, p.Why = actionOn(w)
	default:
		return w.err
	}
	actual, err := s.cluster.Get(ctx, w.Ref)
	if err != nil {
		return err
	}
	claimed, accepted, err := s.foreseeClash(ctx, w, actual)
	if err != nil {
		return err
	} else if claimed != nil {
		actual = claimed
	}
	if err := s.compare(p, w, actual); err != nil || accepted || p.Action == "" || p.Action == Recreate {
		return err
	}
	return s.foreseeRecreation(ctx, p, actual)
}

// tryLater is for an object whose write would wait, as for its CRD to serve a new version.
func (s *seer) tryLater(ctx context.Context, p *prospect) error {
	w := &write{step: p.step, entry: s.record.Inventory[p.ID], Request: apply.Request{Bundle: s.bundle.Name, Object: p.step.Object}}
	var actual manifest.Fields
	if kind := s.cluster.Kind(p.ID.GroupKind()); kind != nil && len(kind.Served) > 0 {
		var err error
		if actual, err = s.cluster.Get(ctx, kind.Ref(servedVersion(kind, p.Version), p.ID)); err != nil {
			return err
		}
	}
	if actual != nil {
		w.Live = live.Summarize(actual)
	}
	switch {
	case w.Live == nil, w.Live.Deleting:
		p.Action, p.After = Create, p.step.Fields()
		return nil
	case !s.mine(w, w.Live):
		return conflictOver(w.Live)
	case w.entry.Hash == w.Object.Hash && w.entry.Intact(w.Request):
		return nil
	}
	p.Action, _ = actionOn(w)
	return s.compare(p, w, actual)
}

func conflictOver(object *live.Object) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonOwnershipConflict, "%s", foreign(object))
}

// actionOn names a write to an object that exists.
func actionOn(w *write) (action Action, why string) {
	switch {
	case w.entry.UID == "" && !w.Guest && w.Live.Ours() && w.Live.LabelOptional:
		return Adopt, "left by a PlatformBundle"
	case w.entry.UID == "" && !w.Guest && w.Live.Ours():
		return Adopt, "left by PlatformBundle " + w.Live.Bundle
	case w.entry.UID == "" && !w.Guest:
		return Adopt, "from " + w.Live.Installer
	case w.found != nil && len(w.found.changes) > 0:
		return Update, w.found.describe()
	case w.entry.Overlay != w.Overlay.Digest() && len(w.Overlay.Data) > 0:
		return Update, "gets a new certificate or CA"
	case w.entry.Overlay != w.Overlay.Digest() && len(w.Overlay.CABundles) > 0:
		return Update, "gets the bundle's CA"
	}
	return Update, ""
}

// compare fills in both sides of a change.
func (s *seer) compare(p *prospect, w *write, actual manifest.Fields) (err error) {
	if p.After, err = w.Body(); err != nil {
		return err
	}
	var previous manifest.Fields
	if p.Action == Adopt {
		previous = drift.Inherited(w.Manager(), s.installedAs(p.step, actual), w.inherited)
	} else if object := s.applied[w.entry.Hash]; object != nil {
		previous = object.Fields()
	}
	p.Before = drift.Before(w.Manager(), p.After, previous, actual)
	p.Tainted = s.taints(p.step, w.entry)
	if s.query.Stateless && len(s.plan.Certificates) > 0 {
		withoutCertificates(p)
	}
	if s.query.Stateless && (w.Guest || w.Live.MayBeOf(w.Bundle)) && reflect.DeepEqual(p.Before, p.After) {
		p.Action = ""
	}
	p.Restarts = rolls(p.step) && !samePods(p.Before, p.After)
	return nil
}

func (s *seer) enter(p *prospect) {
	f := s.forecast
	if p.warning != "" {
		f.Warnings = append(f.Warnings, p.ID.String()+" "+p.warning)
	}
	if p.err != nil {
		found := fault.From(p.err)
		place := s.plan.Place(p.step) + ": " + p.ID.String() + " "
		if found.Message = place + found.Message; !slices.ContainsFunc(f.Faults, func(known *fault.Fault) bool {
			return known.Reason == found.Reason && strings.HasPrefix(known.Message, place)
		}) {
			f.Faults = append(f.Faults, found)
		}
	}
	if p.Action != "" {
		f.Changes = append(f.Changes, p.Change)
	} else if p.err == nil {
		f.Unchanged++
	}
}

func (s *seer) foreseeInjections() {
	if s.query.Stateless {
		return
	}
	given, released := s.trust.Injections()
	for _, id := range slices.Concat(given, released) {
		change := Change{Action: Update, ID: id, Version: manifest.Injectable[id.Kind].Version, Why: "is outside the bundle, and gets its CA"}
		if slices.Contains(released, id) {
			change.Why = "is outside the bundle, and loses its CA"
		}
		s.forecast.Changes = append(s.forecast.Changes, change)
	}
}
