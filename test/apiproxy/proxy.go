// Package apiproxy stands between a client and the API server on loopback. It counts requests at the transport, where
// no cache or client can hide one, can cut the client off after an exact number of writes, and injects faults.
package apiproxy

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// silent drops net/http's complaints about broken connections, which are this package's purpose.
var silent = log.New(io.Discard, "", 0)

// Proxy is a running proxy. It is safe for concurrent use.
type Proxy struct {
	upstream   *url.URL
	transport  *route
	server     *httptest.Server
	token      string
	kubeconfig []byte

	lifetime context.Context
	cancel   context.CancelFunc

	journal journal
	gate    gate
	faults  faults
	frost   frost
}

// Start serves the API server of config, with config's credentials, to clients that hold Kubeconfig.
func Start(config *rest.Config) (*Proxy, error) {
	upstream, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("reading the API server's address: %w", err)
	}
	transport := &route{}
	if err := transport.leadTo(config); err != nil {
		return nil, err
	}

	p := &Proxy{upstream: upstream, transport: transport, token: rand.Text()}
	p.lifetime, p.cancel = context.WithCancel(context.Background())
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.Listener = freezingListener{p.server.Listener, &p.frost}
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = silent
	p.server.StartTLS()

	if p.kubeconfig, err = clientcmd.Write(p.clientConfig()); err != nil {
		p.Close()
		return nil, fmt.Errorf("writing the proxy's kubeconfig: %w", err)
	}
	return p, nil
}

func (p *Proxy) clientConfig() clientcmdapi.Config {
	const name = "apiproxy"
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: p.server.URL, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: p.token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
}

// Kubeconfig returns a kubeconfig file that points at the proxy and holds its random bearer token.
func (p *Proxy) Kubeconfig() []byte { return slices.Clone(p.kubeconfig) }

// Close ends every request and stops the proxy.
func (p *Proxy) Close() {
	p.cancel()
	p.SetDown(true)
	p.server.Close()
}
