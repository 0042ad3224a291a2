package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// ErrNotSynced means that the first lists have yet to arrive. The Watcher calls back when they do.
var ErrNotSynced = errors.New("the clusters are being listed")

// Watcher follows the clusters of one namespace, and the versions of its Secrets and ConfigMaps.
type Watcher struct {
	lifetime  context.Context
	objects   dynamic.Interface
	namespace string
	options   Options
	changed   func()

	mu                  sync.Mutex
	secrets, configMaps *feed[entry]
	clusters, profiles  *optional
	// assembled is nil after a change.
	assembled []Cluster
}

// optional is a kind whose CRD may come and go.
type optional struct {
	kind
	// definition holds the version to read, or "" while none is served.
	definition *feed[string]
	version    string
	// objects is nil while version is "".
	objects *feed[entry]
	stop    context.CancelFunc
}

// Watch returns at once, and calls changed from other goroutines until ctx ends. It reads the namespace as
// config.Impersonate, if that is set, and watches two CRDs as the operator itself.
func Watch(
	ctx context.Context, config *rest.Config, namespace string, options Options, changed func(),
) (*Watcher, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	own := rest.CopyConfig(config)
	own.Impersonate = rest.ImpersonationConfig{}
	objects, objectsErr := dynamic.NewForConfig(config)
	names, namesErr := metadata.NewForConfig(config)
	definitions, definitionsErr := apiextensions.NewForConfig(own)
	if err := errors.Join(objectsErr, namesErr, definitionsErr); err != nil {
		return nil, fmt.Errorf("configuring the inventory's client: %w", err)
	}

	w := &Watcher{
		lifetime: ctx, objects: objects, namespace: namespace, options: options, changed: changed,
		clusters: &optional{kind: clusterKind}, profiles: &optional{kind: profileKind},
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.secrets = w.follow(ctx, secretKind, "v1")
	configMaps := names.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace)
	w.configMaps = follow(ctx, w, configMaps, "", func(object metav1.Object) entry {
		return entry{version: object.GetResourceVersion()}
	})
	for _, o := range []*optional{w.clusters, w.profiles} {
		selector := "metadata.name=" + o.definitionName()
		o.definition = follow(ctx, w, definitions.CustomResourceDefinitions(), selector, o.servedVersion)
	}
	return w, nil
}

// Clusters returns all clusters, sorted by name, or an error in place of a partial list. It makes no request. The
// caller must not change the result, in which a cluster keeps its *Access until its own objects change.
func (w *Watcher) Clusters() ([]Cluster, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.secrets.state(); err != nil {
		return nil, w.failure(secretKind, err)
	}
	// Only a fleet that copies ConfigMaps needs the right to read them.
	if errors.Is(w.configMaps.state(), ErrNotSynced) {
		return nil, ErrNotSynced
	}
	var found [2]entries
	for i, o := range []*optional{w.clusters, w.profiles} {
		err := o.definition.state()
		if err == nil && o.objects != nil {
			found[i], err = o.objects.items, o.objects.state()
		}
		if err != nil {
			return nil, w.failure(o.kind, err)
		}
	}
	if w.assembled == nil {
		w.assembled = slices.Clip(assemble(w.secrets.items, found[0], found[1]))
	}
	return w.assembled, nil
}

// Version returns the resourceVersion of a "Secret" or a "ConfigMap" of the namespace, or "" if there is none.
func (w *Watcher) Version(kind, name string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if kind == secretKind.Kind {
		return w.secrets.items[name].version
	}
	return w.configMaps.items[name].version
}

func (w *Watcher) failure(k kind, err error) error {
	// A kind is not found for a moment as its CRD comes or goes.
	if errors.Is(err, ErrNotSynced) || apierrors.IsNotFound(err) {
		return ErrNotSynced
	}
	return k.failure(w.namespace, err)
}

// change runs edit under the lock, and calls back if it reports a difference.
func (w *Watcher) change(edit func() bool) {
	w.mu.Lock()
	differs := edit()
	if differs {
		w.assembled = nil
		w.track(w.clusters)
		w.track(w.profiles)
	}
	w.mu.Unlock()
	if differs && w.lifetime.Err() == nil {
		w.changed()
	}
}

// track watches the version of a kind that its CRD serves now.
func (w *Watcher) track(o *optional) {
	version := o.definition.items[o.definitionName()]
	if version == o.version {
		return
	}
	if o.objects != nil {
		o.stop()
	}
	o.version, o.objects = version, nil
	if version != "" {
		var ctx context.Context
		ctx, o.stop = context.WithCancel(w.lifetime)
		o.objects = w.follow(ctx, o.kind, version)
	}
}

func (w *Watcher) follow(ctx context.Context, k kind, version string) *feed[entry] {
	objects := w.objects.Resource(k.WithVersion(version).GroupVersion().WithResource(k.resource))
	return follow(ctx, w, objects.Namespace(w.namespace), "", func(object metav1.Object) entry {
		return k.read(object.(*unstructured.Unstructured), w.options)
	})
}

func (k kind) definitionName() string { return k.resource + "." + k.Group }

func (k kind) servedVersion(object metav1.Object) string {
	definition := object.(*apiextensionsv1.CustomResourceDefinition)
	established := apihelpers.IsCRDConditionTrue(definition, apiextensionsv1.Established)
	for _, version := range k.versions {
		if established && apihelpers.HasServedCRDVersion(definition, version) {
			return version
		}
	}
	return ""
}
