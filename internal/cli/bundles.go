package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// requestManager owns the annotations and the spec.suspend that commands set, so that applying a file leaves them be.
// Flux would remove the fields of one whose name began with kubectl.
const requestManager = "bundle-plugin"

// bundleClient reads and writes bundles. It needs no discovery.
type bundleClient struct {
	*gentype.ClientWithList[*v1alpha1.PlatformBundle, *v1alpha1.PlatformBundleList]
	config *rest.Config
}

func (e *Env) bundleClient() (*bundleClient, error) {
	config, err := e.RESTConfig()
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	typed := rest.CopyConfig(config)
	typed.GroupVersion, typed.APIPath = &v1alpha1.GroupVersion, "/apis"
	typed.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(typed)
	if err != nil {
		return nil, fmt.Errorf("configuring the connection to the cluster: %w", err)
	}
	return &bundleClient{config: config, ClientWithList: gentype.NewClientWithList(
		"platformbundles", client, runtime.NewParameterCodec(scheme), "",
		func() *v1alpha1.PlatformBundle { return &v1alpha1.PlatformBundle{} },
		func() *v1alpha1.PlatformBundleList { return &v1alpha1.PlatformBundleList{} },
	)}, nil
}

var errNoBundleAPI = errors.New(
	"the cluster has no PlatformBundle API: install the operator and its CRD, or choose another cluster with --context")

// explainRequest words the failure of a request for which a 404 can only mean that the CRD is missing.
func explainRequest(err error) error {
	if apierrors.IsNotFound(err) {
		return errNoBundleAPI
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if address, malformed := url.Parse(failed.URL); malformed == nil {
			return fmt.Errorf("the cluster at %s does not answer: %w", address.Host, failed.Err)
		}
	}
	return err
}

// all returns the cluster's bundles, by name.
func (c *bundleClient) all(ctx context.Context) ([]v1alpha1.PlatformBundle, error) {
	list, err := c.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, explainRequest(err)
	}
	return list.Items, nil
}

// named returns a bundle, or an error that names those that there are.
func (c *bundleClient) named(ctx context.Context, name string) (*v1alpha1.PlatformBundle, error) {
	bundle, err := c.Get(ctx, name, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		return bundle, explainRequest(err)
	}
	others, err := c.all(ctx)
	switch {
	case errors.Is(err, errNoBundleAPI):
		return nil, err
	case len(others) == 0:
		return nil, fmt.Errorf("there is no bundle %s", name)
	}
	names := make([]string, len(others))
	for i := range others {
		names[i] = others[i].Name
	}
	return nil, fmt.Errorf("there is no bundle %s; the cluster has %s", name, fault.Few(names, 8, ", "))
}

func (c *bundleClient) merge(
	ctx context.Context, name string, patch manifest.Fields,
) (*v1alpha1.PlatformBundle, error) {
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	bundle, err := c.Patch(ctx, name, types.MergePatchType, data, metav1.PatchOptions{FieldManager: requestManager})
	if err != nil {
		return nil, fmt.Errorf("changing bundle %s: %w", name, err)
	}
	return bundle, nil
}

func (c *bundleClient) annotate(ctx context.Context, name, key, value string) (*v1alpha1.PlatformBundle, error) {
	return c.merge(ctx, name, manifest.Fields{"metadata": manifest.Fields{"annotations": manifest.Fields{key: value}}})
}
