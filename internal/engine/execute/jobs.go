package execute

import (
	"context"
	"fmt"
	"maps"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Jobs keeps a Job that expires until its result is stored.
type Jobs struct {
	*Scope
	found *Findings
}

// noteJobs remembers the Jobs that may have our finalizer, so that one which leaves the bundle is still released.
func (s *Scope) noteJobs() {
	for id := range s.Revisions.Inventory {
		if id.Is(manifest.Job) {
			s.Memory.jobs[id] = true
		}
	}
	for _, hook := range s.storedHooks() {
		if hook.Expires {
			s.Memory.jobs[hook.ID] = true
		}
	}
}

// Release takes our finalizer off the Jobs whose result is stored, or of no more use. The last call of an uninstall
// releases all. A refusal is a warning, and is tried again.
func (j Jobs) Release(ctx context.Context, all bool) error {
	j.noteJobs()
	for id := range j.Memory.jobs {
		err := j.releaseJob(ctx, id, all)
		switch {
		case err == nil, apierrors.IsNotFound(err), j.Cluster.NamespaceGone(id):
		case kube.Answered(err) && (!all || apierrors.IsForbidden(err)):
			j.found.note(id.String() + " may keep the operator's finalizer: " + j.quote(err))
			j.Clock.WakeIn(pollEvery)
		default:
			return fmt.Errorf("removing the finalizer of %s: %w", id, err)
		}
	}
	return nil
}

func (j Jobs) releaseJob(ctx context.Context, id manifest.ID, all bool) (err error) {
	ref := kube.Ref{Resource: batchv1.SchemeGroupVersion.WithResource("jobs"), Namespace: id.Namespace, Name: id.Name}
	job, seen := j.Cluster.Watches.Get(ref.Target(), ref.Key())
	switch {
	case seen == watch.Starting && !all:
		return nil
	case seen != watch.Current:
		if job, err = j.Cluster.Read(ctx, ref); err != nil {
			return err
		}
	}
	if job == nil || !job.Held || job.Bundle != j.Goal.Name {
		delete(j.Memory.jobs, id)
		return nil
	}
	if !all && j.awaitsResult(id, job) && j.Cluster.Watches.Namespace(id.Namespace).Ready() {
		return nil
	}
	if !all && !j.Goal.Deleted() { // An uninstall saves its hooks' progress, and nothing else.
		if err := j.Save(ctx); err != nil {
			return err
		}
	}
	return apply.ReleaseJob(ctx, j.Cluster, ref, job.UID)
}

// awaitsResult reports whether a Job has to stay. If not, it enters in the record what came of the Job.
func (j Jobs) awaitsResult(id manifest.ID, job *live.Object) bool {
	cutShort := job.Deleting && job.Ended == ""
	if job.HookRun != "" {
		run := j.runAwaiting(id, job)
		if run != nil && cutShort {
			run.Started = "" // It is created again.
		}
		return run != nil && !cutShort
	}
	switch entry := j.entry(id); {
	case entry == nil, j.Goal.Deleted():
	case entry.UID != job.UID:
		return !job.Deleting // Its apply is not recorded yet.
	case cutShort:
		j.Memory.of(id).verified = true // It is put back.
	case job.Ended == "":
		return true
	case entry.Ended != job.Ended:
		entry.Ended = job.Ended
	}
	return false
}

// runAwaiting returns the run whose present hook a Job is, or nil.
func (j Jobs) runAwaiting(id manifest.ID, job *live.Object) *hooks.Run {
	components := j.Revisions.Previous.ByName()
	maps.Copy(components, j.Revisions.Current.ByName())
	for name, run := range j.Revisions.Runs {
		if c := components[name]; c != nil && run.Awaits(c, id, job.HookRun) {
			return run
		}
	}
	return nil
}

// noteEnding records how a Job with a TTL has ended, as it goes soon after.
func (j Jobs) noteEnding(ctx context.Context, w *write) {
	if w.Request.Object.Expires && w.Recorded.Hash == w.Request.Object.Hash {
		w.Recorded.Ended = j.ending(ctx, w)
	}
}

func (j Jobs) ending(ctx context.Context, w *write) health.Ending {
	last := w.Live
	if last == nil {
		last = j.Cluster.Watches.LastSeen(w.Ref.Target(), w.Recorded.UID)
	}
	switch {
	case last != nil && last.UID == w.Recorded.UID:
		return last.Ended
	case last != nil || w.Recorded.Ended != "" || w.memo.verified:
		return w.Recorded.Ended
	}
	// It has left the watch while no operator was running, but may only have lost its label.
	if object, err := j.Cluster.Read(ctx, w.Ref); object != nil || err != nil {
		return ""
	}
	return health.JobUnseen
}
