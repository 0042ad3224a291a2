package execute

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Previewed is what a rollout would do about one step.
type Previewed struct {
	Step *order.Step
	// Change has no Action for an object that stays as it is.
	decide.Change
	// Paused means that the change happens only once the object is unpaused.
	Paused  bool
	Warning string
	// Err would stall the bundle.
	Err error

	// write is nil where the rollout would first wait for something.
	write *write
}

// Past is what a preview knows of how live objects were written.
type Past struct {
	// Applied holds, by hash, the forms that the bundle may have given them.
	Applied map[string]*manifest.Object
	// Rerendered is nil unless the state cannot be read. It then holds those forms that could be rendered again.
	Rerendered map[manifest.ID]*manifest.Object
	// Installed returns the manifest from which another installer wrote one, or nil.
	Installed func(step *order.Step, actual manifest.Fields) manifest.Fields
}

// dryRunner stands in for the sender in a preview.
type dryRunner struct {
	sender
	past Past
	end  time.Time
}

// Preview observes and decides every step as if all before it were done. Its only requests are reads and dry runs, but
// it changes the record, which must be a draft. It makes no dry run after dryRunsEnd, unless that is zero.
func (x *Executor) Preview(ctx context.Context, past Past, dryRunsEnd time.Time) ([]*Previewed, error) {
	x.begin(len(x.plan().Steps))
	var all, open []*Previewed
	for _, phase := range x.plan().Phases {
		for _, step := range phase.Steps {
			x.outcomes[step] = decide.Outcome{Applied: true, Ready: true}
			if step.Shared {
				x.awaitCRD(step) // For its warning.
			}
			if step.Shared || step.Placeholder {
				continue
			}
			p := &Previewed{Step: step}
			p.ID, p.Version, p.Phase, p.Component = step.ID, step.Version, phase.Name, step.Component
			needsRead, err := x.previewFromWatches(ctx, p)
			if err != nil {
				return nil, err
			} else if needsRead {
				open = append(open, p)
			}
			all = append(all, p)
		}
	}
	d := dryRunner{x.sender, past, dryRunsEnd}
	kube.Concurrently(open, func(_ int, p *Previewed) {
		if p.write == nil {
			p.Err = d.previewLater(ctx, p)
		} else {
			p.Err = d.previewWrite(ctx, p)
		}
		p.Restarts = decide.Restarts(p.Step, p.Change)
	})
	return all, ctx.Err()
}

// previewFromWatches reports whether the object has to be read.
func (x *Executor) previewFromWatches(ctx context.Context, p *Previewed) (bool, error) {
	id := p.ID
	if x.entry(id) == nil { // It is entered when its component is rendered for good.
		x.Revisions.Inventory[id] = &store.Entry{ID: id, Version: p.Version}
	}
	switch {
	case p.Step.Unresolved:
		p.Why = "once a CRD or an API serves its kind"
		return true, nil
	case !x.Kinds.Get(id.GroupKind()).Serves(p.Version):
		return true, nil
	case id.Namespace != "" && x.Cluster.Watches.Namespace(id.Namespace) == nil:
		if x.plan().Steps[manifest.NewID(manifest.Namespace, "", id.Namespace)] == nil {
			p.Why = "once Namespace " + id.Namespace + " exists, which the bundle does not make"
		}
		p.Action, p.After = decide.Create, p.Step.Fields()
		return false, nil
	}
	w, outcome, err := x.observe(ctx, p.Step, true)
	if w != nil {
		x.decide(w)
		outcome = w.action.Outcome
		p.Paused = w.action.Drift != nil && w.action.Drift.Reason == v1alpha1.ReasonPaused
	}
	switch {
	case err != nil, w != nil && w.pending(), p.Paused:
		p.write = w
		return true, err
	case outcome.Applied, w != nil && w.action.Drift != nil:
	case outcome.Reason == v1alpha1.ReasonObjectFailed:
		p.Warning = outcome.Detail
	case outcome.Reason != "":
		p.Err = fault.Blockedf(outcome.Reason, "%s", outcome.Detail)
	default:
		p.Why = outcome.Detail
		return true, nil
	}
	return false, nil
}

// previewWrite decides as send does, with a dry run in place of the apply.
func (d dryRunner) previewWrite(ctx context.Context, p *Previewed) error {
	w := p.write
	if p.Paused {
		return d.previewUnpaused(ctx, p)
	}
	w.action = decide.Action{Verb: decide.NeedLive} // A diff takes the whole object in any case.
	err := d.resolve(ctx, w)
	if f, ok := errors.AsType[*fault.Fault](err); ok && f.Reason == v1alpha1.ReasonUnsafeCRDChange {
		err = nil // The preflight reports that.
	}
	switch {
	case err != nil:
		return err
	case w.action.Verb == decide.Create, w.Live != nil && w.Live.Deleting:
		p.Action, p.Why, p.After = decide.Create, w.action.Why, p.Step.Fields()
		return nil
	case !w.action.Writes():
		return w.stalls()
	}
	p.Action, p.Why = w.action.Verb, w.action.Why
	actual, accepted, err := d.previewClash(ctx, w)
	if err != nil {
		return err
	}
	if err := p.diff(w, actual, d.past); err != nil || accepted || p.Action == decide.Recreate {
		return err
	}
	return d.previewRecreation(ctx, p)
}

// stalls returns the fault of an action that takes a person, or nil.
func (w *write) stalls() error {
	outcome := w.action.Outcome
	if outcome.Reason == "" || w.action.Retry == nil {
		return nil
	}
	return &fault.Fault{Class: *w.action.Retry, Reason: outcome.Reason, Message: outcome.Detail}
}

// previewUnpaused shows what would be put back or changed if the object were not paused.
func (d dryRunner) previewUnpaused(ctx context.Context, p *Previewed) (err error) {
	w := p.write
	w.actual, err = d.Cluster.Get(ctx, w.Ref)
	if err != nil || w.actual == nil {
		return err
	}
	if err := d.compare(ctx, w, w.actual); err != nil || w.Repairs() && !w.Difference.Any() {
		return err
	}
	p.Action = decide.Update
	return p.diff(w, w.actual, d.past)
}

// previewLater is for an object whose write would wait, as for its CRD to serve a new version.
func (d dryRunner) previewLater(ctx context.Context, p *Previewed) (err error) {
	w := &write{Object: decide.Object{Step: p.Step, Recorded: d.entry(p.ID), Read: true}, memo: &memo{}}
	w.Request = apply.Request{Bundle: d.Goal.Name, Object: p.Step.Object}
	if kind := d.Cluster.Kind(p.ID.GroupKind()); kind != nil && len(kind.Served) > 0 {
		w.actual, err = d.Cluster.Get(ctx, kind.Ref(kind.Nearest(p.Version), p.ID))
	}
	if w.actual != nil {
		w.Live = live.Summarize(w.actual)
	}
	switch {
	case err != nil:
		return err
	case w.Live == nil, w.Live.Deleting:
		p.Action, p.After = decide.Create, p.Step.Fields()
		return nil
	case w.Recorded.Hash == p.Step.Hash && w.Intact():
		return nil
	}
	w.Guest = decide.Guest(w.Bundle, w.Recorded, w.Live)
	d.decide(w)
	if !w.action.Writes() {
		return w.stalls()
	}
	p.Action = w.action.Verb
	return p.diff(w, w.actual, d.past)
}

// diff fills in both sides of a change.
func (p *Previewed) diff(w *write, actual manifest.Fields, past Past) (err error) {
	p.After, err = w.Body()
	if err != nil {
		return err
	}
	var previous, inherited manifest.Fields
	if w.inheritance != nil {
		inherited = w.adopted
	}
	switch applied := cmp.Or(past.Applied[w.Recorded.Hash], past.Rerendered[p.ID]); {
	case p.Action == decide.Adopt:
		previous = drift.Inherited(w.Manager(), past.Installed(p.Step, actual), inherited)
	case applied != nil:
		previous = applied.Fields()
	case past.Rerendered != nil:
		p.Before = drift.BeforeAtMost(w.Manager(), p.After, actual)
		return nil
	}
	p.Before = drift.Before(w.Manager(), p.After, previous, actual)
	return nil
}

// Owned reports whether the live object is marked as the bundle's, or is a Namespace in which that is a guest.
func (p *Previewed) Owned() bool {
	return p.write != nil && p.write.Live != nil && (p.write.Guest || p.write.Live.MayBeOf(p.write.Bundle))
}
