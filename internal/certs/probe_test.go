package certs

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

func TestAddressesOf(t *testing.T) {
	const (
		service   = "clusterIP: 192.0.2.100"
		pod1      = "{addresses: [192.0.2.1], targetRef: {kind: Pod}}"
		pod2      = "{addresses: [192.0.2.2], targetRef: {kind: Pod}, conditions: {ready: false}}"
		pod1v6    = `{addresses: ["2001:db8::1"], targetRef: {kind: Pod}}`
		handWired = "{addresses: [198.51.100.1]}"
	)
	flow := func(entries string) manifest.Fields {
		mappings, err := manifest.DecodeMappings([]byte("{" + entries + "}"))
		if err != nil {
			t.Fatal(err)
		}
		return mappings[0]
	}
	slice := func(family, endpoints string) manifest.Fields {
		return flow("addressType: " + family + ", ports: [{name: metrics, port: 8080}, {name: https, port: 9443}], endpoints: [" + endpoints + "]")
	}
	type endpointSlices = []manifest.Fields
	dualStack := endpointSlices{slice("IPv4", pod1), slice("IPv6", pod1v6)}
	for name, c := range map[string]struct {
		spec   string
		slices endpointSlices
		port   int
		want   []string
	}{
		"each pod, ready or not": {service, endpointSlices{slice("IPv4", pod1), slice("IPv4", pod2)}, 443,
			[]string{"192.0.2.1:9443", "192.0.2.2:9443"}},
		"dual stack":                    {service, dualStack, 443, []string{"192.0.2.1:9443"}},
		"dual stack, IPv6 first":        {"ipFamilies: [IPv6, IPv4]", dualStack, 443, []string{"[2001:db8::1]:9443"}},
		"a port that the Service lacks": {service, dualStack, 9443, nil},
		"no endpoints":                  {service, nil, 443, []string{"192.0.2.100:443"}},
		"one endpoint that is no pod": {service, endpointSlices{slice("IPv4", handWired)}, 443,
			[]string{"192.0.2.100:443"}},
		"two of them":                    {service, endpointSlices{slice("IPv4", handWired+","+handWired)}, 443, nil},
		"one of them beside a pod":       {service, endpointSlices{slice("IPv4", handWired+","+pod1)}, 443, nil},
		"one of them, and no cluster IP": {"clusterIP: None", endpointSlices{slice("IPv4", handWired)}, 443, nil},
		"an external name":               {"type: ExternalName, externalName: example.com", nil, 443, nil},
	} {
		fields := flow("spec: {ports: [{name: metrics, port: 80}, {name: https, port: 443}], " + c.spec + "}")
		NewWithT(t).Expect(addressesOf(fields, c.slices, c.port)).To(Equal(c.want), name)
	}
}

const podAddress = "192.0.2.1:9443"

// podServer is not started yet. Its dialer reaches it, on loopback, as podAddress, and reaches nothing else.
func podServer(t *testing.T) (*httptest.Server, Dialer) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server, func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != podAddress {
			return nil, fmt.Errorf("no route to %s", address)
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
}

func TestHandshakeSeesTheCertificate(t *testing.T) {
	for name, config := range map[string]*tls.Config{
		"of any server":                   {},
		"of one that wants ours":          {ClientAuth: tls.RequireAnyClientCert},
		"of one that wants ours, TLS 1.2": {ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12},
	} {
		t.Run(name, func(t *testing.T) {
			g, asked := NewWithT(t), make(chan string, 1)
			config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
				asked <- hello.ServerName
				return nil, nil
			}
			server, dial := podServer(t)
			server.TLS = config
			server.StartTLS()
			g.Expect(handshake(t.Context(), dial, podAddress, "web.ns.svc").PEM()).To(
				Equal(pki.Certificates{server.Certificate()}.PEM()))
			g.Expect(asked).To(Receive(Equal("web.ns.svc")))
		})
	}
}

func TestHandshakeSeesNothing(t *testing.T) {
	g := NewWithT(t)
	server, dial := podServer(t)
	server.Start()
	g.Expect(handshake(t.Context(), dial, podAddress, "web.ns.svc")).To(BeNil(), "of a server without TLS")
	g.Expect(handshake(t.Context(), dial, "192.0.2.2:9443", "web.ns.svc")).To(BeNil(), "of one that is out of reach")
}
