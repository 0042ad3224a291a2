package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// noteJobs remembers the Jobs that may have our finalizer, so that one which leaves the bundle is still released.
func (s *session) noteJobs() {
	if s.jobs == nil {
		s.jobs = map[manifest.ID]bool{}
	}
	for id := range s.record.Inventory {
		if id.Is(manifest.Job) {
			s.jobs[id] = true
		}
	}
	for _, stored := range []*release.Release{s.record.Current, s.record.Previous} {
		for _, component := range stored.Components() {
			for _, hook := range component.Hooks {
				if hook.Expires {
					s.jobs[hook.ID] = true
				}
			}
		}
	}
}

// releaseJobs takes our finalizer off the Jobs whose result is stored, or of no more use. The last call of an uninstall
// releases all. A refusal is a warning, and is tried again.
func (p *pass) releaseJobs(ctx context.Context, all bool) error {
	p.noteJobs()
	for id := range p.jobs {
		err := p.releaseJob(ctx, id, all)
		_, refused := errors.AsType[*apierrors.StatusError](err)
		switch {
		case err == nil, apierrors.IsNotFound(err), p.namespaceGone(id):
		case refused && (!all || apierrors.IsForbidden(err)):
			p.notes = append(p.notes, id.String()+" may keep the operator's finalizer: "+fault.Steady(err.Error()))
			p.wakeIn(pollEvery)
		default:
			return fmt.Errorf("removing the finalizer of %s: %w", id, err)
		}
	}
	return nil
}

func (p *pass) releaseJob(ctx context.Context, id manifest.ID, all bool) (err error) {
	ref := kube.Ref{Resource: batchv1.SchemeGroupVersion.WithResource("jobs"), Namespace: id.Namespace, Name: id.Name}
	job, seen := p.cluster.Watches.Get(ref.Target(), ref.Key())
	switch {
	case seen == watch.Starting && !all:
		return nil
	case seen != watch.Current:
		if job, err = p.cluster.Read(ctx, ref); err != nil {
			return err
		}
	}
	if job == nil || !job.Held || job.Bundle != p.bundle.Name {
		delete(p.jobs, id)
		return nil
	}
	if !all && p.awaitsResult(id, job) && p.cluster.Watches.Namespace(id.Namespace).Ready() {
		return nil
	}
	if !all && p.bundle.DeletionTimestamp.IsZero() { // An uninstall saves its hooks' progress, and nothing else.
		if err := p.save(ctx); err != nil {
			return err
		}
	}
	return apply.ReleaseJob(ctx, p.cluster, ref, job.UID)
}

// awaitsResult reports whether a Job has to stay. If not, it enters in the record what came of the Job.
func (p *pass) awaitsResult(id manifest.ID, job *live.Object) bool {
	cutShort := job.Deleting && job.Ended == ""
	if job.HookRun != "" {
		run := p.runAwaiting(id, job)
		if run != nil && cutShort {
			run.Started, p.unsaved = "", true // It is created again.
		}
		return run != nil && !cutShort
	}
	switch entry := p.record.Inventory[id]; {
	case entry == nil, !p.bundle.DeletionTimestamp.IsZero():
	case entry.UID != job.UID:
		return !job.Deleting // Its apply is not recorded yet.
	case cutShort:
		p.memo(id).verified = true // It is put back.
	case job.Ended == "":
		return true
	case entry.Ended != job.Ended:
		entry.Ended, p.unsaved = job.Ended, true
	}
	return false
}

// runAwaiting returns the run whose present hook a Job is, or nil.
func (p *pass) runAwaiting(id manifest.ID, job *live.Object) *hooks.Run {
	components := p.record.Previous.ByName()
	maps.Copy(components, p.record.Current.ByName())
	for name, run := range p.record.Runs {
		if c := components[name]; c != nil && run.Awaits(c, id, job.HookRun) {
			return run
		}
	}
	return nil
}
