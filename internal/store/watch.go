package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Watcher hears of state Secrets that go.
type Watcher struct {
	// Deleted is called for each deletion that is seen.
	Deleted func(bundle string, uid types.UID)
	// Interrupted is called when the watch starts again, so that any deletion may have been missed.
	Interrupted func()
	// Restored is called when the cluster's resource version has gone back.
	Restored func()
}

func (s *Store) secretMetadata() metadata.ResourceInterface {
	return s.metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(s.namespace)
}

// Watch runs until ctx ends.
func (s *Store) Watch(ctx context.Context, watcher Watcher) {
	// due is when the server ends the running watch. One that ends sooner may have outlived its cluster, and a watch
	// that resumes from a version in the future is told nothing.
	var due time.Time
	broken := false
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = contentLabel
			return s.secretMetadata().List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = contentLabel
			broken = broken || time.Now().Before(due)
			if broken {
				if err := s.checkClock(ctx, options.ResourceVersion, watcher); err != nil {
					return nil, err
				}
			}
			began := time.Now()
			events, err := s.secretMetadata().Watch(ctx, options)
			if err == nil {
				due, broken = began.Add(time.Duration(ptr.Deref(options.TimeoutSeconds, 0))*time.Second), false
			}
			return events, err
		},
	}
	cache.NewReflectorWithOptions(source, &metav1.PartialObjectMetadata{}, deletions(watcher), cache.ReflectorOptions{
		Name:    "state",
		Backoff: &wait.Backoff{Duration: time.Second, Factor: 2, Jitter: 1, Steps: math.MaxInt32, Cap: 5 * time.Second},
	}).RunWithContext(ctx)
}

// checkClock tells a watcher whether the cluster has gone back behind a version that it has had.
func (s *Store) checkClock(ctx context.Context, version string, watcher Watcher) error {
	list, err := s.secretMetadata().List(ctx, metav1.ListOptions{Limit: 1})
	switch {
	case err != nil:
		return err
	case older(list.ResourceVersion, version):
		watcher.Restored()
	default:
		watcher.Interrupted()
	}
	return nil
}

// deletions is a reflector's store that keeps nothing.
type deletions Watcher

func (deletions) Add(any) error    { return nil }
func (deletions) Update(any) error { return nil }
func (deletions) Resync() error    { return nil }

func (d deletions) Replace([]any, string) error {
	d.Interrupted()
	return nil
}

func (d deletions) Delete(item any) error {
	if secret, ok := item.(*metav1.PartialObjectMetadata); ok {
		bundle := strings.TrimSuffix(strings.TrimPrefix(secret.Name, namePrefix), caSecretSuffix)
		d.Deleted(cmp.Or(secret.Labels[ownerLabel], bundle), secret.UID)
	}
	return nil
}

// Existing returns the UIDs of the Secrets that a bundle has now.
func (s *Store) Existing(ctx context.Context, bundle string) (map[types.UID]bool, error) {
	list, err := s.secretMetadata().List(ctx, of(bundle))
	if err != nil {
		return nil, fmt.Errorf("checking the bundle's state: %w", err)
	}
	existing := map[types.UID]bool{}
	for _, secret := range list.Items {
		existing[secret.UID] = true
	}
	caSecret, err := s.secretMetadata().Get(ctx, CASecretName(bundle), metav1.GetOptions{})
	if err == nil {
		existing[caSecret.UID] = true
	}
	return existing, client.IgnoreNotFound(err)
}
