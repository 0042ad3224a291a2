package cli

import (
	"errors"
	"fmt"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// requestManager owns the annotations and the spec.suspend that commands set, so that applying a file leaves them be.
// Flux would remove the fields of one whose name began with kubectl.
const requestManager = "bundle-plugin"

// bundleClient reads and writes bundles, and through fields fleets and their members. It needs no discovery.
type bundleClient struct {
	objectClient[*v1alpha1.PlatformBundle, *v1alpha1.PlatformBundleList]
	fleets  objectClient[*v1alpha1.PlatformFleet, *v1alpha1.PlatformFleetList]
	members objectClient[*v1alpha1.PlatformFleetMember, *v1alpha1.PlatformFleetMemberList]
	config  *rest.Config
}

func (e *Env) bundleClient() (*bundleClient, error) {
	config, err := e.RESTConfig()
	if err != nil {
		return nil, err
	}
	return newBundleClient(config)
}

func newBundleClient(config *rest.Config) (*bundleClient, error) {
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
	c, codec := &bundleClient{config: config}, runtime.NewParameterCodec(scheme)
	c.noun, c.resource, c.unserved = "bundle", "platformbundles", errNoBundleAPI
	c.ClientWithList = gentype.NewClientWithList(c.resource, client, codec, "",
		func() *v1alpha1.PlatformBundle { return &v1alpha1.PlatformBundle{} },
		func() *v1alpha1.PlatformBundleList { return &v1alpha1.PlatformBundleList{} })
	c.fleets.noun, c.fleets.resource, c.fleets.unserved = "fleet", "platformfleets", errNoFleetAPI
	c.fleets.ClientWithList = gentype.NewClientWithList(c.fleets.resource, client, codec, "",
		func() *v1alpha1.PlatformFleet { return &v1alpha1.PlatformFleet{} },
		func() *v1alpha1.PlatformFleetList { return &v1alpha1.PlatformFleetList{} })
	c.members.noun, c.members.resource, c.members.unserved = "member", "platformfleetmembers", errNoFleetAPI
	c.members.ClientWithList = gentype.NewClientWithList(c.members.resource, client, codec, "",
		func() *v1alpha1.PlatformFleetMember { return &v1alpha1.PlatformFleetMember{} },
		func() *v1alpha1.PlatformFleetMemberList { return &v1alpha1.PlatformFleetMemberList{} })
	return c, nil
}

var errNoFleetAPI = errors.New(
	"the cluster has no PlatformFleet API: install or upgrade the operator there, or choose the hub with --context")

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
