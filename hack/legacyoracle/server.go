package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// server is an API server that is old enough to serve removed versions beside their successors.
type server struct {
	env    *envtest.Environment
	client dynamic.Interface
}

func startServer(apiServer, etcd string) (*server, error) {
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: 2 * time.Minute}
	env.ControlPlane.Etcd = &envtest.Etcd{Path: etcd}
	env.ControlPlane.GetAPIServer().Path = apiServer
	env.ControlPlane.GetAPIServer().Configure().
		// These keep the server's own calls on loopback.
		Set("service-cluster-ip-range", "127.96.0.0/16").
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// The fixtures' webhooks have no servers.
		Append("disable-admission-plugins", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook")
	config, err := env.Start()
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", apiServer, err)
	}
	config.WarningHandler = rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, errors.Join(err, env.Stop())
	}
	return &server{env: env, client: client}, nil
}

// convert writes an object in its old version, and reads it in the new.
func (s *server) convert(old manifest.Fields, to schema.GroupVersionKind) (manifest.Fields, error) {
	ctx, id := context.Background(), manifest.IDOf(old)
	in := func(kind schema.GroupVersionKind) dynamic.ResourceInterface {
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		return s.client.Resource(resource).Namespace(id.Namespace)
	}
	var read *unstructured.Unstructured
	_, err := in(manifest.KindOf(old)).Create(ctx, &unstructured.Unstructured{Object: old}, metav1.CreateOptions{})
	if err == nil {
		read, err = in(to).Get(ctx, id.Name, metav1.GetOptions{})
	}
	switch {
	case apierrors.IsNotFound(err), apierrors.IsInvalid(err): // Some fixtures hold what only earlier servers took.
		return nil, errUnknown
	case err != nil:
		return nil, err
	}
	return read.Object, nil
}
