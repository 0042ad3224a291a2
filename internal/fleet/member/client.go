package member

import (
	"net/http"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/inventory"
)

// anyMember is the host of every client, for which the link puts the real one. So a client outlives a change of
// address, and neither errors nor the labels of client-go's metrics differ by member.
const anyMember = "https://member"

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(s))
	return s
})

// knownKinds are those that the hub uses. Discovery would cost each connection more memory than all else in it.
var knownKinds = sync.OnceValue(func() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	add := func(scope meta.RESTScope, apiVersion string, kinds ...string) {
		for _, kind := range kinds {
			mapper.Add(schema.FromAPIVersionAndKind(apiVersion, kind), scope)
		}
	}
	add(meta.RESTScopeRoot, v1alpha1.GroupVersion.String(), "PlatformBundle")
	add(meta.RESTScopeRoot, "v1", "Namespace")
	add(meta.RESTScopeRoot, "apiextensions.k8s.io/v1", "CustomResourceDefinition")
	add(meta.RESTScopeRoot, "rbac.authorization.k8s.io/v1", "ClusterRole", "ClusterRoleBinding")
	add(meta.RESTScopeRoot, "admissionregistration.k8s.io/v1",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
	add(meta.RESTScopeNamespace, "v1", "Secret", "ConfigMap", "ServiceAccount", "Service")
	add(meta.RESTScopeNamespace, "apps/v1", "Deployment")
	add(meta.RESTScopeNamespace, "coordination.k8s.io/v1", "Lease")
	add(meta.RESTScopeNamespace, "policy/v1", "PodDisruptionBudget")
	add(meta.RESTScopeNamespace, "rbac.authorization.k8s.io/v1", "Role", "RoleBinding")
	return mapper
})

// mapper asks the member only about the kinds that are not known.
type mapper struct{ meta.RESTMapper }

func (m mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if mapping, err := knownKinds().RESTMapping(kind, versions...); err == nil {
		return mapping, nil
	}
	return m.RESTMapper.RESTMapping(kind, versions...)
}

// Config returns a configuration for clients of the caller's own, whose requests are guarded as a Connection's are.
// Its Host is not the member's.
func Config(access *inventory.Access, options Options) *rest.Config {
	return configFor(newLink(access, options), options)
}

func configFor(transport http.RoundTripper, options Options) *rest.Config {
	return &rest.Config{
		Host: anyMember, Transport: transport, UserAgent: options.UserAgent, QPS: -1,
		// Fields are validated only in JSON.
		ContentConfig:             rest.ContentConfig{ContentType: runtime.ContentTypeJSON},
		WarningHandlerWithContext: rest.NoWarnings{},
	}
}

// newClients makes no request, and takes nothing from a user that could make it fail.
func newClients(config *rest.Config) (client.Client, rest.Interface) {
	httpClient, err := rest.HTTPClientFor(config)
	utilruntime.Must(err)
	discovered, err := apiutil.NewDynamicRESTMapper(config, httpClient)
	utilruntime.Must(err)
	typed, err := client.New(config, client.Options{
		HTTPClient: httpClient, Scheme: scheme(), Mapper: mapper{discovered},
		FieldOwner: v1alpha1.FieldManager, FieldValidation: metav1.FieldValidationStrict,
	})
	utilruntime.Must(err)
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = clientgoscheme.Codecs.WithoutConversion()
	reader, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	utilruntime.Must(err)
	return typed, reader
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
