package apiproxy

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// Replace puts another API server behind the same address, CA and token, as rebuilding a cluster may. It drops every
// connection.
func (p *Proxy) Replace(config *rest.Config) error {
	if err := p.transport.leadTo(config); err != nil {
		return err
	}
	p.frost.thaw()
	p.server.CloseClientConnections()
	return nil
}

// route sends requests to the API server that is behind the proxy now.
type route struct{ current atomic.Pointer[backend] }

type backend struct {
	host      string
	transport http.RoundTripper
}

func (r *route) leadTo(config *rest.Config) error {
	address, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return fmt.Errorf("reading the API server's address: %w", err)
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return fmt.Errorf("reading the API server's credentials: %w", err)
	}
	r.current.Store(&backend{address.Host, transport})
	return nil
}

func (r *route) RoundTrip(request *http.Request) (*http.Response, error) {
	to := r.current.Load()
	request = request.Clone(request.Context())
	request.URL.Host = to.host
	return to.transport.RoundTrip(request)
}
