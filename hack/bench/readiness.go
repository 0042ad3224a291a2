package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// readiness compares the operator's CPU for bundles of 100 and 1,000 Deployments, which become ready one by one.
func (b *bench) readiness(ctx context.Context) error {
	var medians []float64
	for _, size := range []int{100, 1000} {
		var seconds []float64
		for range b.runs {
			err := b.withOperator(ctx, func(ctx context.Context, o *operator) error {
				return b.profiled(ctx, o, fmt.Sprintf("readiness-%d", size), func() error {
					before := cpuSeconds(o.PID())
					err := o.installDeployments(ctx, size)
					seconds = append(seconds, cpuSeconds(o.PID())-before)
					return err
				})
			})
			if err != nil {
				return err
			}
		}
		medians = append(medians, median(seconds))
		atMost(fmt.Sprintf("CPU seconds for %d Deployments", size), median(seconds), 0)
	}
	atMost("times the CPU", medians[1]/medians[0], 12)
	return nil
}

func (o *operator) installDeployments(ctx context.Context, count int) error {
	const between = 20 * time.Millisecond
	name := func(i int) string { return fmt.Sprintf("app-%d", i) }
	var manifests []string
	for i := range count {
		o.workloads.Hold("scale", name(i))
		manifests = append(manifests, strings.ReplaceAll(deploymentTemplate, "{{ .Release.Name }}", name(i)))
	}
	bundle := bundleFrom("deployments", "scale", v1alpha1.Source{Inline: strings.Join(manifests, "---\n")})
	applied := func(b *v1alpha1.PlatformBundle) bool { return objectsOf(b) >= count }
	if _, _, err := o.submit(ctx, applied, []*v1alpha1.PlatformBundle{bundle}); err != nil {
		return err
	}
	for i := range count {
		o.workloads.Release("scale", name(i))
		time.Sleep(between)
	}
	return o.awaitReady(ctx, bundle)
}

// awaitReady returns once a bundle is Ready with its present spec.
func (o *operator) awaitReady(ctx context.Context, bundle *v1alpha1.PlatformBundle) error {
	return o.await(ctx, func() bool {
		return o.client.Get(ctx, client.ObjectKeyFromObject(bundle), bundle) == nil &&
			bundle.Status.ObservedGeneration == bundle.Generation &&
			meta.IsStatusConditionTrue(bundle.Status.Conditions, v1alpha1.ConditionReady)
	})
}
