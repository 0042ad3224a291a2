package controllers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/metrics"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/internal/source"
	"github.com/platformbundle/operator/internal/store"
)

// Options configures the controller.
type Options struct {
	// Namespace holds the operator's state.
	Namespace string
	// AllowLoopbackSources lets bundles name URLs on the operator's own host.
	AllowLoopbackSources bool
	// SourceMirrors is the path of the file that lists source mirrors, if there is one.
	SourceMirrors string
	// ClusterProfileProviders give the credentials of the fleet members that ClusterProfiles list.
	ClusterProfileProviders inventory.Providers
	// RequireServiceAccount refuses the bundles that name no ServiceAccount.
	RequireServiceAccount bool
	// Restored is called when the cluster has gone back in time, so that every cache of the process is wrong.
	Restored func()
	// ClusterName names the cluster in notifications.
	ClusterName string
	// Leads, if set, returns an error unless this replica may write. It fences the writes to a fleet's members.
	Leads func() error
	// UserAgent is sent to sources.
	UserAgent string
	// Version is the operator's own.
	Version string
}

// Setup adds the controllers to a manager, and makes no request. What it starts ends with ctx.
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	waker := &waker{}
	c, err := kube.New(ctx, mgr.GetConfig(), waker.wake)
	if err != nil {
		return err
	}
	store, err := store.NewStore(mgr.GetConfig(), options.Namespace)
	if err != nil {
		return err
	}
	manifest.PrepareTypes() // The first build would spend a fifth of its time on it.
	renderer := render.NewRenderer()
	context.AfterFunc(ctx, renderer.Close)
	sizes, caches := renderer.MemorySizes()
	budget := memory.NewBudget(sizes)
	fetcher := source.NewFetcher(source.Options{
		AllowLoopback: options.AllowLoopbackSources, UserAgent: options.UserAgent, MirrorsFile: options.SourceMirrors,
		Memory: budget, Caches: caches, Accounts: c.Client,
	})

	writer := client.WithFieldOwner(mgr.GetClient(), v1alpha1.FieldManager)
	r := &PlatformBundleReconciler{
		bundles:      newBundles(writer, mgr.GetAPIReader()),
		dependencies: &dependencies{nodes: map[string]node{}, dependents: map[string]map[string]bool{}},
		events:       writer, cluster: c, version: options.Version, turns: newTurns(),
		notifications: newNotifications(ctx, c, options, waker.wake),
	}
	pipeline := &build.Pipeline{Fetcher: fetcher, Renderer: renderer, Reserved: store.Reserved}
	r.engine = engine.NewEngine(engine.Options{
		Pipeline: pipeline,
		Options: certs.Options{
			Store: store, Wake: waker.wake,
			// A cluster may hand out loopback addresses. A URL is the bundle's choice, and is judged as a source is.
			DialCluster: source.Dialer(true).DialContext,
			DialURL:     source.Dialer(options.AllowLoopbackSources).DialContext,
		},
		Exists: r.bundles.exists, StillExists: r.bundles.stillExists, RequireAccount: options.RequireServiceAccount,
		Generations: func() map[string]int64 { return r.bundles.generations(ctx) }, Restored: options.Restored,
	})
	watch := &bundleWatch{cache: mgr.GetCache(), elected: mgr.Elected(), synced: make(chan struct{})}
	err = errors.Join(mgr.Add(r.engine), mgr.Add(namespaceMaker{store}), mgr.Add(watch),
		mgr.AddReadyzCheck("bundles", watch.ready))
	if err != nil {
		return fmt.Errorf("adding the engine: %w", err)
	}
	statuses := metrics.Statuses(func() []v1alpha1.PlatformBundle { return watch.led(ctx) })
	err = errors.Join(ctrlmetrics.Registry.Register(statuses), ctrlmetrics.Registry.Register(&r.activity),
		ctrlmetrics.Registry.Register(metrics.Builds(r.engine.Builds.Count)))
	if err != nil {
		return fmt.Errorf("registering metrics: %w", err)
	}
	if err := setupFleets(ctx, mgr, options, c, store, pipeline); err != nil {
		return err
	}
	changes := ctrlsource.Kind[client.Object](mgr.GetCache(), &v1alpha1.PlatformBundle{}, r.dependencies.handler())
	return builder.ControllerManagedBy(mgr).
		Named("platformbundle").
		WatchesRawSource(afterSync{changes, watch.synced}).
		WatchesRawSource(waker).
		WithOptions(controllerOptions(mgr, "bundle", workers)).
		Complete(r)
}

func controllerOptions(mgr manager.Manager, kind string, concurrency int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: concurrency,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](
			50*time.Millisecond, 15*time.Second),
		// An API server that is not up yet, or a CRD that is not installed yet, is waited for.
		CacheSyncTimeout: math.MaxInt64,
		LogConstructor: func(request *reconcile.Request) logr.Logger {
			if request == nil {
				return mgr.GetLogger()
			}
			return mgr.GetLogger().WithValues(kind, request.Name)
		},
	}
}
