package controllers

import (
	"context"
	"fmt"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fleet"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/metrics"
	"github.com/platformbundle/operator/internal/store"
)

// fleetWorkers is how many fleets can be in a pass at once. A pass waits for nothing but the hub's API server.
const fleetWorkers = 4

// setupFleets adds the controller of fleets. They have a cache of their own, so that bundles never wait for a CRD or
// a permission that only fleets need.
func setupFleets(
	ctx context.Context, mgr manager.Manager, options Options,
	c *kube.Cluster, state *store.Store, pipeline *build.Pipeline,
) error {
	direct, err := client.New(mgr.GetConfig(), client.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		FieldOwner: v1alpha1.FieldManager,
	})
	if err != nil {
		return fmt.Errorf("configuring the client of fleets: %w", err)
	}
	watch := &fleetWatch{synced: make(chan struct{})}
	if watch.definitions, err = metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return fmt.Errorf("configuring the watch of fleets: %w", err)
	}
	watch.cache, err = cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
	})
	if err != nil {
		return fmt.Errorf("configuring the cache of fleets: %w", err)
	}
	statuses := metrics.Fleets(func() []v1alpha1.PlatformFleet { return watch.led(ctx) })
	if err := ctrlmetrics.Registry.Register(statuses); err != nil {
		return fmt.Errorf("registering the metrics of fleets: %w", err)
	}
	waker, loopback := &waker{}, options.AllowLoopbackSources
	r := &PlatformFleetReconciler{
		fleets: newObjects[v1alpha1.PlatformFleet, v1alpha1.PlatformFleetStatus](
			direct, watch.cache, v1alpha1.FleetFinalizer),
		notifications: newNotifications(ctx, c, options, waker.wake),
		hub: fleet.NewHub(ctx, fleet.Options{
			Config: mgr.GetConfig(), Client: direct, Store: state, Fetcher: pipeline.Fetcher, Renderer: pipeline,
			Inventory: inventory.Options{AllowLoopback: loopback, Providers: options.ClusterProfileProviders},
			Member:    member.Options{AllowLoopback: loopback, UserAgent: options.UserAgent},
			Self:      operator.Self(options.Version), RequireAccount: options.RequireServiceAccount,
			Leads: options.Leads, Wake: waker.wake,
		}),
	}
	return builder.ControllerManagedBy(mgr).
		Named("platformfleet").
		WatchesRawSource(watch).
		WatchesRawSource(waker).
		WithOptions(controllerOptions(mgr, "fleet", fleetWorkers)).
		Complete(r)
}

// fleetWatch is the source of changes to fleets. It starts at once, and watches them from when their CRD is there.
type fleetWatch struct {
	cache       cache.Cache
	definitions metadata.Interface
	// synced is closed once the cache has the fleets.
	synced chan struct{}
}

// Start implements source.Source.
func (w *fleetWatch) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	go func() { _ = w.cache.Start(ctx) }() // It fails only if it is started twice.
	go func() {
		_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
			informer, err := w.cache.GetInformer(ctx, &v1alpha1.PlatformFleet{})
			if meta.IsNoMatchError(err) {
				w.awaitDefinition(ctx)
			}
			if err == nil && w.cache.WaitForCacheSync(ctx) {
				changes := ctrlsource.Informer{Informer: informer, Handler: &handler.EnqueueRequestForObject{}}
				err = changes.Start(ctx, queue)
			}
			return err == nil, nil
		})
		close(w.synced)
	}()
	return nil
}

// awaitDefinition returns once the CRD exists, or its watch ends. Asking again and again would never let an operator
// with no fleets be silent.
func (w *fleetWatch) awaitDefinition(ctx context.Context) {
	events, err := w.definitions.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).
		Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=platformfleets." + v1alpha1.GroupVersion.Group})
	if err == nil {
		defer events.Stop()
		<-events.ResultChan()
	}
}

// led returns the fleets, not to be changed. A standby does not watch them, so that no series is doubled.
func (w *fleetWatch) led(ctx context.Context) []v1alpha1.PlatformFleet {
	var list v1alpha1.PlatformFleetList
	if !isClosed(w.synced) || w.cache.List(ctx, &list, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	return list.Items
}

// String names the source in the log.
func (*fleetWatch) String() string { return "fleets" }
