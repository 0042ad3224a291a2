// Package kube is one identity's access to one cluster: requests, discovery and watches.
package kube

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/kube/watch"
)

// Cluster is handed to the engine as a value. Everything done through it is done as the identity that it was made for.
type Cluster struct {
	*Client
	Watches *watch.Hub
	// Account is the user name that is impersonated, and empty for the identity of the connection.
	Account string

	config     *rest.Config
	connection *http.Client
	discovery  *discoverer
}

// New makes no request. Watches end with ctx, and call wake with the name of each bundle that a change concerns.
func New(ctx context.Context, config *rest.Config, wake func(bundle string)) (*Cluster, error) {
	config = readonly.Fenced(config, readonly.CheckContext)
	config.QPS = -1 // Writes are bounded by their concurrency, and the server has priority and fairness.
	config.WarningHandlerWithContext = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the connection to the cluster: %w", err)
	}
	restClient, err := newRESTClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("configuring discovery: %w", err)
	}
	return &Cluster{
		Client:  &Client{rest: restClient},
		Watches: watch.NewHub(ctx, restClient, wake),
		config:  config, connection: httpClient,
		discovery: &discoverer{client: discoveryClient},
	}, nil
}

func newRESTClient(config *rest.Config, httpClient *http.Client) (*rest.RESTClient, error) {
	config = dynamic.ConfigFor(config)
	config.GroupVersion = nil
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("configuring the cluster's client: %w", err)
	}
	return client, nil
}

// AccountOf returns the user name of a bundle's service account, or "" if it names none.
func AccountOf(spec *v1alpha1.PlatformBundleSpec) string {
	if ref := spec.ServiceAccountRef; ref != nil {
		return "system:serviceaccount:" + ref.Namespace + ":" + ref.Name
	}
	return ""
}

// As returns the cluster as a ServiceAccount sees it, and makes no request. It shares the connection, discovery, and
// the watches of Namespaces and CRDs; all else is impersonated. For no ServiceAccount it returns c.
func (c *Cluster) As(account string) (*Cluster, error) {
	if account == "" {
		return c, nil
	}
	connection := *c.connection
	connection.Transport = transport.NewImpersonatingRoundTripper(
		transport.ImpersonationConfig{UserName: account}, cmp.Or(connection.Transport, http.DefaultTransport))
	restClient, err := newRESTClient(c.config, &connection)
	if err != nil {
		return nil, err
	}
	as := *c
	as.Client, as.Watches, as.Account = &Client{rest: restClient}, c.Watches.As(account, restClient), account
	return &as, nil
}

// Sync returns once the cluster's kinds and namespaces are known. After its first success it makes no request.
func (c *Cluster) Sync(ctx context.Context) error {
	if err := c.Watches.Sync(ctx); err != nil {
		return err
	}
	if c.discovery.latest.Load() != nil {
		return nil
	}
	return c.Discover(ctx, time.Time{}) // Any earlier answer will do.
}
