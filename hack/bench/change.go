package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const stateNamespace = "platformbundle-system"

// change gives a bundle's only component other values, and returns how long it took until it was Ready.
func (o *operator) change(ctx context.Context, bundle *v1alpha1.PlatformBundle, values string) (time.Duration, error) {
	patch, began := client.MergeFrom(bundle.DeepCopy()), time.Now()
	bundle.Spec.Phases[0].Components[0].Values.Raw = []byte(values)
	if err := o.client.Patch(ctx, bundle, patch); err != nil {
		return 0, err
	}
	err := o.awaitReady(ctx, bundle)
	return time.Since(began), err
}

// oneValue changes a value of kube-prometheus-stack that reaches one object, through the operator and through Helm.
func (b *bench) oneValue(ctx context.Context) error {
	var ours, helms samples
	err := b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		bundle := b.bundleOf("monitoring", []release{monitoring})
		if _, _, err := o.install(ctx, bundle); err != nil {
			return err
		}
		return b.sampleChanges(o.stage, &ours, func(values string) (time.Duration, error) {
			return o.change(ctx, bundle, values)
		})
	})
	if err != nil {
		return err
	}
	err = onStage(ctx, func(ctx context.Context, s *stage) error {
		upgrade := func(values string) (time.Duration, error) {
			changed := monitoring
			changed.values = values
			return b.runHelm(ctx, s, workload{phases: [][]release{{changed}}})
		}
		if _, err := upgrade(monitoring.values); err != nil {
			return err
		}
		return b.sampleChanges(s, &helms, upgrade)
	})
	if err != nil {
		return err
	}
	atMost("seconds", median(ours.seconds), 0)
	atMost("CPU seconds, workers included", median(ours.ownCPU), 0)
	atMost("requests", median(ours.requests), 25)
	atMost("requests of Helm", median(helms.requests), 0)
	atLeast("times as fast as helm upgrade --wait", median(helms.seconds)/median(ours.seconds), 10)
	return nil
}

func (b *bench) sampleChanges(s *stage, into *samples, change func(values string) (time.Duration, error)) error {
	for i := range b.runs {
		time.Sleep(settling)
		values := fmt.Sprintf(`{"prometheus":{"prometheusSpec":{"retention":"%dd"}}}`, 20+i)
		if err := into.add(s, func() (time.Duration, error) { return change(values) }); err != nil {
			return err
		}
	}
	return nil
}

// oneObject adds up the state that is written when one object among 10,000 changes.
func (b *bench) oneObject(ctx context.Context) error {
	return b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		bundle := b.bundleOf("large", []release{configMaps("large", 10_000)})
		if _, _, err := o.install(ctx, bundle); err != nil {
			return err
		}
		time.Sleep(settling)
		state := &corev1.SecretList{}
		if err := o.client.List(ctx, state, client.InNamespace(stateNamespace), client.Limit(1)); err != nil {
			return err
		}
		events, err := o.client.Watch(ctx, state, &client.ListOptions{
			Namespace: stateNamespace, Raw: &metav1.ListOptions{ResourceVersion: state.ResourceVersion},
		})
		if err != nil {
			return err
		}
		defer events.Stop()
		if _, err := o.change(ctx, bundle, `{"count":10000,"changed":5000}`); err != nil {
			return err
		}
		time.AfterFunc(settling, events.Stop)
		var written int
		for event := range events.ResultChan() {
			if secret, ok := event.Object.(*corev1.Secret); ok && event.Type != watch.Deleted {
				written += secret.Size()
			}
		}
		atMost("KiB of state written", float64(written)/(1<<10), 150)
		return nil
	})
}
