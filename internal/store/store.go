package store

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// requestTimeout keeps a connection that has gone dead from holding a worker.
const requestTimeout = time.Minute

// Store keeps records in the operator's namespace, as the operator, whatever identity a bundle runs under.
type Store struct {
	namespace  string
	secrets    typedcorev1.SecretInterface
	namespaces typedcorev1.NamespaceInterface
	metadata   metadata.Interface
	confirming singleflight.Group
}

// NewStore makes no request.
func NewStore(config *rest.Config, namespace string) (*Store, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	metadataClient, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the state's watch: %w", err)
	}
	config.ContentType, config.Timeout = runtime.ContentTypeProtobuf, requestTimeout
	core, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the state's client: %w", err)
	}
	return &Store{
		namespace: namespace, secrets: core.Secrets(namespace), namespaces: core.Namespaces(), metadata: metadataClient,
	}, nil
}

// Namespace returns the namespace that holds the state.
func (s *Store) Namespace() string { return s.namespace }

// EnsureNamespace creates the namespace that holds the state, if it is missing.
func (s *Store) EnsureNamespace(ctx context.Context) error {
	if _, err := s.namespaces.Get(ctx, s.namespace, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	_, err := s.namespaces.Create(ctx, namespace, metav1.CreateOptions{FieldManager: v1alpha1.FieldManager})
	return client.IgnoreAlreadyExists(err)
}

// Delete removes all that is stored for a bundle.
func (s *Store) Delete(ctx context.Context, bundle string) error {
	if err := s.secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, of(bundle)); err != nil {
		return fmt.Errorf("deleting the bundle's state: %w", err)
	}
	return nil
}

func of(bundle string) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: ownerLabel + "=" + bundle}
}
