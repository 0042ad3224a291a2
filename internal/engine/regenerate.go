package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// IdleRegeneration begins the warning that answers a request which could not be served.
const IdleRegeneration = v1alpha1.RegenerateAnnotation + " did nothing: "

// maxRegenerations bounds the requests that are open at once.
const maxRegenerations = 32

// serveRegeneration takes in the regenerate annotation. A request stays open until its values are rolled out, so that
// no render in between takes the old ones from the cluster.
func (p *pass) serveRegeneration() {
	record, value := p.record, p.bundle.Annotations[v1alpha1.RegenerateAnnotation]
	if record.Complete {
		p.closeRegenerations(record.Current.Regenerated(nil))
	}
	if value == "" && len(record.Regenerating) > 0 {
		p.closeRegenerations(record.Regenerating)
		p.reader.restart()
	}
	if value == "" || value != record.RegenerateToken {
		p.dropCautions(IdleRegeneration)
	}
	if value == "" || value == record.RegenerateToken || p.bundle.Spec.Suspend {
		return
	}
	record.RegenerateToken, p.unsaved = value, true
	if record.Current == nil || value == p.bundle.Status.LastHandledRegenerate {
		return // The annotation came with the bundle, or is older than its state.
	}
	open, err := withRegeneration(record.Regenerating, value)
	if err != nil {
		record.Cautions = union(record.Cautions, []string{IdleRegeneration + err.Error()})
		return
	}
	record.Regenerating = open
	p.reader.restart()
}

// withRegeneration adds a request to the open ones, in place of one for the same keys.
func withRegeneration(open []release.Regeneration, value string) ([]release.Regeneration, error) {
	request, err := release.ParseRegeneration(value)
	if err != nil {
		return nil, err
	}
	open = slices.DeleteFunc(slices.Clone(open), func(old release.Regeneration) bool {
		return old.Secret() == request.Secret() && (request.Key == "" || old.Key == request.Key)
	})
	if len(open) >= maxRegenerations {
		return nil, fmt.Errorf("%d requests are not rolled out yet: ask again when the bundle is Ready", len(open))
	}
	return append(open, request), nil
}

func (p *pass) closeRegenerations(closed []release.Regeneration) {
	open := slices.DeleteFunc(slices.Clone(p.record.Regenerating), func(request release.Regeneration) bool {
		return slices.Contains(closed, request)
	})
	if len(open) < len(p.record.Regenerating) {
		p.record.Regenerating, p.unsaved = open, true
	}
}

func (p *pass) dropCautions(prefix string) {
	isAnswer := func(caution string) bool { return strings.HasPrefix(caution, prefix) }
	if slices.ContainsFunc(p.record.Cautions, isAnswer) {
		p.record.Cautions, p.unsaved = slices.DeleteFunc(p.record.Cautions, isAnswer), true
	}
}

// refuseRegenerations answers the requests that a reading has found to name nothing that is generated.
func (p *pass) refuseRegenerations(r *reading) {
	p.closeRegenerations(r.NotGenerated)
	for _, request := range r.NotGenerated {
		p.record.Cautions = union(p.record.Cautions, []string{notGenerated(request)})
	}
}

func notGenerated(request release.Regeneration) string {
	return IdleRegeneration + "no chart of the bundle generates a value in " + request.String() +
		" at an upgrade: check the name, and unset any value that you have given for it"
}

// restart has the sources read again, as what a render depends on has changed.
func (r *reader) restart() {
	r.cancel()
	r.outdated = true
}

// handledRegeneration returns the annotation's last value once a reading has come of it.
func (p *pass) handledRegeneration() string {
	unread := len(p.record.Regenerating) > 0 && p.reader.last != nil && p.reader.last.down()
	if unread || p.reader.outdated || p.reader.running != nil {
		return p.bundle.Status.LastHandledRegenerate
	}
	return p.record.RegenerateToken
}

// rollbackLosesValues says why going back would silently undo a regeneration, or returns nothing. Undoing is right for
// one that has not succeeded, and for a revision that has done nothing else.
func rollbackLosesValues(record *store.Record) string {
	served := record.Current.Regenerated(record.Previous)
	if !record.Complete || len(served) == 0 || maps.Equal(inputsOf(record.Current), inputsOf(record.Previous)) {
		return ""
	}
	return fmt.Sprintf("it would put back the old value of %s, which was regenerated: change the spec back instead",
		served[0])
}

// showRegenerations puts what a plan regenerates before its other changes.
func showRegenerations(status *v1alpha1.PlanStatus, requests []release.Regeneration) {
	if len(requests) == 0 {
		return
	}
	var changes []string
	for _, request := range requests {
		changes = append(changes, fault.Clip("regenerate "+request.String(), maxChangeLength))
	}
	changes = append(changes, status.Changes...)
	status.Changes = changes[:min(len(changes), maxChanges)]
	status.Summary = fmt.Sprintf("%d to regenerate, %s", len(requests), status.Summary)
}

// foreseeRegenerations notes what the release that has just become the current one regenerates.
func (s *seer) foreseeRegenerations(r *reading) {
	for _, request := range s.record.Current.Regenerated(nil) {
		if slices.Contains(s.record.Regenerating, request) {
			s.forecast.Regenerated = append(s.forecast.Regenerated, request.String())
		}
	}
	for _, request := range r.NotGenerated {
		s.forecast.Warnings = append(s.forecast.Warnings, notGenerated(request))
	}
}
