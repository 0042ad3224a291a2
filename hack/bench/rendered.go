package main

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// rendered offers the operator more objects than 600 MiB hold. The bundles wait for approval, so that nothing but their
// state is written. Each must be held or refused, also after a restart.
func (b *bench) rendered(ctx context.Context) error {
	const count, objects, target = 12, 10_000, 600
	var bundles []*v1alpha1.PlatformBundle
	for i := range count {
		name := fmt.Sprintf("rendered-%d", i)
		bundle := b.bundleOf(name, []release{configMaps(name+"-a", objects/2), configMaps(name+"-b", objects/2)})
		bundle.Spec.Approval = v1alpha1.ApprovalManual
		bundles = append(bundles, bundle)
	}
	return b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		for _, round := range []string{"their creation", "a restart"} {
			for _, bundle := range bundles {
				bundle.Annotations = map[string]string{v1alpha1.ReconcileAnnotation: round}
				if err := o.createOrAnnotate(ctx, bundle); err != nil {
					return err
				}
			}
			var list v1alpha1.PlatformBundleList
			unbuilt := func(b v1alpha1.PlatformBundle) bool { return b.Status.LastHandledReconcile != round }
			built := func() bool { return o.client.List(ctx, &list) == nil && !slices.ContainsFunc(list.Items, unbuilt) }
			if err := o.await(ctx, built); err != nil {
				return err
			}
			held := slices.DeleteFunc(list.Items, func(b v1alpha1.PlatformBundle) bool {
				return meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionStalled)
			})
			atMost(fmt.Sprintf("MiB at the peak after %s, with %d of %d held", round, len(held), count),
				o.memory.peak(), target)
			o.stop()
			if err := b.startManager(o); err != nil {
				return err
			}
		}
		return nil
	})
}

func (o *operator) createOrAnnotate(ctx context.Context, bundle *v1alpha1.PlatformBundle) error {
	if bundle.UID == "" {
		return o.client.Create(ctx, bundle)
	}
	before := bundle.DeepCopy()
	before.Annotations = nil
	return o.client.Patch(ctx, bundle, client.MergeFrom(before))
}
