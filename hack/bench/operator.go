package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/manager"
)

// operator is the manager, running on a stage and idle, with nothing in its source cache.
type operator struct {
	*stage
	*manager.Process
	memory *memoryMeter
	// profiler is the address of its pprof server, or empty.
	profiler string
}

// withOperator runs a measurement on a fresh stage with a fresh manager.
func (b *bench) withOperator(ctx context.Context, measure func(context.Context, *operator) error) error {
	return onStage(ctx, func(ctx context.Context, s *stage) error {
		o := &operator{stage: s}
		if err := b.startManager(o); err != nil {
			return err
		}
		defer o.stop()
		return measure(ctx, o)
	})
}

func (b *bench) startManager(o *operator) (err error) {
	flags := []string{"--allow-loopback-sources"}
	if b.profiles != "" {
		if o.profiler, err = controlplane.ReserveAddress(); err != nil {
			return err
		}
		flags = append(flags, "--pprof-bind-address="+o.profiler)
	}
	log, err := os.Create(o.path("manager.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	binary := b.manager
	if b.cgroup != "" {
		binary = o.path("confined-manager")
		script := fmt.Appendf(nil, "#!/bin/sh -e\necho $$ >%q/cgroup.procs\nexec %q \"$@\"\n", b.cgroup, b.manager)
		if err := os.WriteFile(binary, script, 0o700); err != nil {
			return err
		}
	}
	if o.Process, err = manager.Start(binary, o.kubeconfig, log, flags...); err != nil {
		return err
	}
	o.memory = meterMemory(o.PID())
	time.Sleep(settling)
	return nil
}

func (o *operator) stop() {
	o.memory.stop()
	o.Stop()
}

// install creates bundles, and returns how long it took until all were Ready, and how many objects they have.
func (o *operator) install(ctx context.Context, bundles ...*v1alpha1.PlatformBundle) (took time.Duration, objects int, err error) {
	return o.submit(ctx, func(b *v1alpha1.PlatformBundle) bool {
		return meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionReady)
	}, bundles)
}

func (o *operator) submit(
	ctx context.Context, done func(*v1alpha1.PlatformBundle) bool, bundles []*v1alpha1.PlatformBundle,
) (took time.Duration, objects int, err error) {
	waiting := map[string]bool{}
	for _, bundle := range bundles {
		waiting[bundle.Name] = true
	}
	creating, watching := errgroup.WithContext(ctx)
	began := time.Now()
	defer func() { err = errors.Join(err, creating.Wait()) }()
	creating.Go(func() error {
		return eightAtATime(len(bundles), func(i int) error { return o.client.Create(ctx, bundles[i]) })
	})
	for bundle, err := range o.watchBundles(watching) {
		if err != nil {
			return 0, 0, err
		}
		if !waiting[bundle.Name] {
			continue
		}
		if stalled := meta.FindStatusCondition(bundle.Status.Conditions, v1alpha1.ConditionStalled); stalled != nil && stalled.Status == metav1.ConditionTrue {
			return 0, 0, fmt.Errorf("bundle %s is stalled: %s", bundle.Name, stalled.Message)
		}
		if !done(bundle) {
			continue
		}
		objects += objectsOf(bundle)
		if delete(waiting, bundle.Name); len(waiting) == 0 {
			break
		}
	}
	return time.Since(began), objects, nil
}

// watchBundles yields each bundle, and each change. It starts over when a busy API server ends the watch.
func (o *operator) watchBundles(ctx context.Context) iter.Seq2[*v1alpha1.PlatformBundle, error] {
	return func(yield func(*v1alpha1.PlatformBundle, error) bool) {
		for {
			events, err := o.client.Watch(ctx, &v1alpha1.PlatformBundleList{},
				&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
			if err != nil {
				yield(nil, err)
				return
			}
			for event := range events.ResultChan() {
				if bundle, ok := event.Object.(*v1alpha1.PlatformBundle); ok && !yield(bundle, nil) {
					events.Stop()
					return
				}
			}
		}
	}
}

func objectsOf(bundle *v1alpha1.PlatformBundle) (objects int) {
	for _, phase := range bundle.Status.Phases {
		for _, component := range phase.Components {
			objects += int(component.Total)
		}
	}
	return objects
}

func eightAtATime(n int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// quietWrites counts the writes of an idle operator, and of a new one that takes its place.
func (b *bench) quietWrites(o *operator) (int, error) {
	since := time.Now()
	time.Sleep(settling)
	o.stop()
	if err := b.startManager(o); err != nil {
		return 0, err
	}
	time.Sleep(settling)
	sent, err := o.trafficSince(since)
	return sent.writes, err
}
