package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const floorBundle = "floor"

// floorMember is an open connection and an open watch.
type floorMember struct {
	bundles dynamic.ResourceInterface
	events  watch.Interface
}

// fleetFloor returns the median seconds that it takes to send each member one apply, all at once, and to see each
// bundle Ready in its watch. It keeps no state and reports to nobody.
func (b *bench) fleetFloor(ctx context.Context, members []fleetMember) (float64, error) {
	ctx, closeWatches := context.WithTimeout(ctx, patience)
	defer closeWatches()
	open := make([]floorMember, len(members))
	if err := eightAtATime(len(members), func(i int) error { return open[i].connect(ctx, members[i]) }); err != nil {
		return 0, err
	}
	var seconds []float64
	for revision := range 1 + b.runs {
		body, err := json.Marshal(v1alpha1.PlatformBundle{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "PlatformBundle"},
			ObjectMeta: metav1.ObjectMeta{Name: floorBundle}, Spec: fleetBundle(floorBundle, revision),
		})
		if err != nil {
			return 0, err
		}
		began := time.Now()
		var group errgroup.Group
		for _, m := range open {
			group.Go(func() error { return m.apply(ctx, body) })
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		seconds = append(seconds, time.Since(began).Seconds())
	}
	return median(seconds[1:]), nil // The first is an install.
}

func (f *floorMember) connect(ctx context.Context, member fleetMember) error {
	kubeconfig, err := member.kubeconfig()
	if err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	f.bundles = client.Resource(bundleResource)
	f.events, err = f.bundles.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	return err
}

func (f floorMember) apply(ctx context.Context, body []byte) error {
	applied, err := f.bundles.Patch(ctx, floorBundle, types.ApplyPatchType, body,
		metav1.PatchOptions{FieldManager: benchAgent})
	if err != nil {
		return err
	}
	for event := range f.events.ResultChan() {
		if bundle, ok := event.Object.(*unstructured.Unstructured); ok && isReadyAt(bundle, applied.GetGeneration()) {
			return nil
		}
	}
	return errors.New("a member's watch ended before its bundle was ready")
}

func isReadyAt(bundle *unstructured.Unstructured, generation int64) bool {
	conditions, _, _ := unstructured.NestedSlice(bundle.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, _ := item.(map[string]any); condition["type"] == v1alpha1.ConditionReady {
			return condition["status"] == string(metav1.ConditionTrue) && condition["observedGeneration"] == generation
		}
	}
	return false
}
