package fleet

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/fleet/rollout"
)

// A build that fails is tried again after twice as long each time, within these bounds.
const (
	minBuildRetry = time.Second
	maxBuildRetry = time.Minute
)

// builder pins a fleet's content beside its passes, so that a slow source holds up no member.
type builder struct {
	lifetime context.Context
	options  *Options
	wake     func()

	running, last *build
	retryAfter    time.Duration
	// spec is the digest of the version of the fleet that specOf names.
	spec, specOf string
}

// buildKey is all that, if it changes, calls for a new build.
type buildKey struct{ spec, request, copies string }

type build struct {
	buildKey
	cancel context.CancelFunc
	// done is closed once the rest is set.
	done    chan struct{}
	ended   time.Time
	content *content.Content
	digest  string
	failure *fault.Fault
}

// buildState is what a pass needs to know of the builds.
type buildState struct {
	// built is nil until the present spec has been built.
	built *rollout.Built
	// failure is that of the present spec's last build.
	failure *fault.Fault
	// served is the last reconcile request that a build has ended for.
	served string
	// first is set while the first build of this process runs.
	running, first bool
	next           time.Time
}

// poll takes in a build that has ended, and starts one that is due.
func (b *builder) poll(fleet *v1alpha1.PlatformFleet, r *roster, s *state, now time.Time) buildState {
	key := b.keyOf(fleet, r)
	if b.running != nil && b.running.buildKey != key {
		b.running.cancel()
		b.running = nil
	}
	b.collect()
	result := buildState{served: fleet.Status.LastHandledReconcile}
	if b.running == nil && !fleet.Spec.Suspend && fleet.DeletionTimestamp.IsZero() {
		if result.next = b.due(fleet, key); !now.Before(result.next) {
			b.start(key, content.Inputs{
				Fleet: fleet.DeepCopy(), Reader: r.reader, Fetcher: b.options.Fetcher,
				OperatorNamespace: b.options.Store.Namespace(), Previous: s.catalog.content(s.Progress.Latest),
				Refresh: key.request != result.served,
			})
			result.next = time.Time{}
		}
	}
	result.running, result.first = b.running != nil, b.running != nil && b.last == nil
	if s.Progress.Spec == key.spec && s.catalog.content(s.Progress.Latest) != nil {
		result.built = &rollout.Built{Digest: s.Progress.Latest, Spec: key.spec, Request: s.Progress.HandledReconcile}
	}
	if last := b.last; last != nil && last.spec == key.spec {
		result.failure, result.served = last.failure, last.request
		if last.failure == nil {
			s.catalog.add(last.digest, last.content)
			result.built = &rollout.Built{Digest: last.digest, Spec: key.spec, Request: last.request}
		}
	}
	return result
}

func (b *builder) keyOf(fleet *v1alpha1.PlatformFleet, r *roster) buildKey {
	if b.specOf != fleet.ResourceVersion {
		b.spec, b.specOf = content.SpecDigest(fleet), fleet.ResourceVersion
	}
	versions := make([]string, len(fleet.Spec.Copy))
	for i, copied := range fleet.Spec.Copy {
		versions[i] = r.watcher.Version(copied.Kind, copied.Name)
	}
	// A GitOps tool that removes the annotation asks for nothing.
	request := cmp.Or(fleet.Annotations[v1alpha1.ReconcileAnnotation], fleet.Status.LastHandledReconcile)
	return buildKey{b.spec, request, strings.Join(versions, ",")}
}

func (b *builder) collect() {
	if b.running == nil {
		return
	}
	select {
	case <-b.running.done:
	default:
		return
	}
	b.last, b.running = b.running, nil
	b.retryAfter = min(cmp.Or(2*b.retryAfter, minBuildRetry), maxBuildRetry)
	if b.last.failure == nil {
		b.retryAfter = 0
	}
}

func (b *builder) due(fleet *v1alpha1.PlatformFleet, key buildKey) time.Time {
	switch interval := fleet.Spec.GetInterval(); {
	case b.last == nil || b.last.buildKey != key:
		return time.Time{}
	case b.last.failure != nil && b.last.failure.Class != fault.Invalid:
		return b.last.ended.Add(min(b.retryAfter, interval))
	default:
		return b.last.ended.Add(interval)
	}
}

func (b *builder) start(key buildKey, inputs content.Inputs) {
	ctx, cancel := context.WithCancel(b.lifetime)
	started := &build{buildKey: key, cancel: cancel, done: make(chan struct{})}
	b.running = started
	go func() {
		defer cancel()
		var err error
		if started.content, err = b.pin(ctx, inputs); err != nil {
			started.failure = fault.From(err)
		} else {
			started.digest = started.content.Digest()
		}
		started.ended = time.Now()
		close(started.done)
		b.wake()
	}()
}

func (b *builder) pin(ctx context.Context, inputs content.Inputs) (pinned *content.Content, err error) {
	defer fault.Recover(func(recovered error) { err = recovered })
	pinned, err = content.Build(ctx, inputs)
	if wanted := inputs.Fleet.Spec.Operator; err == nil && wanted != nil {
		pinned.Operator, err = operator.Render(ctx, b.options.Renderer, b.options.Self, wanted.Values)
	}
	return pinned, err
}
