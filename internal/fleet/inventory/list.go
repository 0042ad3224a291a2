package inventory

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/fault"
)

// kind is one that can list clusters.
type kind struct {
	schema.GroupKind
	resource string
	// versions are those that read understands, in order of preference.
	versions []string
	read     func(*unstructured.Unstructured, Options) entry
}

var (
	secretKind  = kind{schema.GroupKind{Kind: "Secret"}, "secrets", []string{"v1"}, readSecret}
	clusterKind = kind{
		schema.GroupKind{Group: "cluster.x-k8s.io", Kind: "Cluster"}, "clusters",
		[]string{"v1", "v1beta2", "v1beta1"}, readCluster,
	}
	profileKind = kind{
		schema.GroupKind{Group: "multicluster.x-k8s.io", Kind: "ClusterProfile"}, "clusterprofiles",
		[]string{"v1alpha1", "v1alpha2"}, readProfile,
	}
)

// List returns all clusters of a namespace, sorted by name. A kind that the hub does not serve lists none.
func List(ctx context.Context, reader client.Reader, namespace string, options Options) ([]Cluster, error) {
	var found [3]entries
	for i, k := range []kind{secretKind, clusterKind, profileKind} {
		list, err := k.list(ctx, reader, namespace)
		if err != nil {
			return nil, k.failure(namespace, err)
		}
		found[i] = entries{}
		for _, object := range list {
			found[i][object.GetName()] = k.read(&object, options)
		}
	}
	return assemble(found[0], found[1], found[2]), nil
}

func (k kind) list(ctx context.Context, reader client.Reader, namespace string) ([]unstructured.Unstructured, error) {
	for _, version := range k.versions {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(k.WithVersion(version))
		list.SetKind(k.Kind + "List")
		err := reader.List(ctx, &list, client.InNamespace(namespace))
		if !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			return list.Items, err
		}
	}
	return nil, nil
}

func (k kind) failure(namespace string, err error) error {
	return fault.From(err).At(fmt.Sprintf("listing the %ss of namespace %s", k.Kind, namespace))
}
