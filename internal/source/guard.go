package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/idna"
)

const connectTimeout = 15 * time.Second

var (
	errPrivate = invalidf("the index leads to a private address on a host that the bundle does not name; " +
		"use that URL as an http source, or have the repository serve the archive itself")
	errLinkLocal = invalidf("the source leads to a link-local or cloud metadata address, which is always refused; " +
		"serve it from another address")
	errLoopback = invalidf("the source leads to a loopback address; serve it from another address, " +
		"or start the operator with --allow-loopback-sources")
	errOddAddress = invalidf("the host is neither a name nor a well-formed IP address; correct the URL")

	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	// sharedSpace is private to a carrier or a cloud, and many clusters take their pods' addresses from it.
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")
	// nat64 addresses are translated to the IPv4 address in their last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// cloudMetadata are the services that hand out a node's secrets and are not link-local.
	cloudMetadata = []netip.Addr{
		netip.MustParseAddr("fd00:ec2::254"),   // EC2
		netip.MustParseAddr("fd00:ec2::23"),    // EKS Pod Identity
		netip.MustParseAddr("fd20:ce::254"),    // Google Cloud
		netip.MustParseAddr("168.63.129.16"),   // Azure
		netip.MustParseAddr("100.100.100.200"), // Alibaba Cloud
	}
	plainName = regexp.MustCompile(`^[a-z0-9_-]+(?:\.[a-z0-9_-]+)*$`)
	// numericHost matches what a proxy may read as an IPv4 address although Go does not, such as 0x7f.1.
	numericHost = regexp.MustCompile(`(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)$`)
)

// checkAddress refuses the addresses that would expose the node's or the operator's own services to a bundle.
func checkAddress(address netip.Addr, allowLoopback bool) error {
	address = plainAddress(address)
	switch {
	case address.IsLinkLocalUnicast(), address.IsLinkLocalMulticast(), slices.Contains(cloudMetadata, address):
		return errLinkLocal
	case !allowLoopback && (address.IsLoopback() || address.IsUnspecified() || thisNetwork.Contains(address)):
		return errLoopback
	}
	return nil
}

// checkPublic refuses the addresses that only the cluster's own network reaches.
func checkPublic(address netip.Addr) error {
	address = plainAddress(address)
	if !address.IsGlobalUnicast() || address.IsPrivate() || sharedSpace.Contains(address) {
		return errPrivate
	}
	return nil
}

func plainAddress(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		return netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address
}

// guard is a transport that reaches only permitted addresses. Each hop of a redirect passes through it.
type guard struct {
	check    func(netip.Addr) error
	proxyFor func(*url.URL) (*url.URL, error)
	resolve  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// direct checks the very address that it connects to, so that a name cannot change after its check.
	direct *http.Transport
	// proxied connects only to the proxy, which the operator's administrator chose and which may be anywhere.
	proxied *http.Transport
}

func newGuard(allowLoopback bool) *guard {
	g := &guard{
		check:    func(address netip.Addr) error { return checkAddress(address, allowLoopback) },
		proxyFor: httpproxy.FromEnvironment().ProxyFunc(),
		resolve:  net.DefaultResolver.LookupNetIP,
	}
	g.makeTransports(nil)
	return g
}

// with returns a guard that has connections of its own, made with config.
func (g *guard) with(config *tls.Config, publicOnly bool) *guard {
	derived := *g
	if publicOnly {
		derived.check = func(address netip.Addr) error { return cmp.Or(g.check(address), checkPublic(address)) }
	}
	derived.makeTransports(config)
	return &derived
}

func (g *guard) makeTransports(config *tls.Config) {
	g.direct, g.proxied = newTransport(g.dialer(), config), newTransport(&net.Dialer{Timeout: connectTimeout}, config)
	g.proxied.Proxy = func(request *http.Request) (*url.URL, error) { return g.proxyFor(request.URL) }
}

func (g *guard) dialer() *net.Dialer {
	return &net.Dialer{Timeout: connectTimeout, Control: g.checkConnection}
}

func newTransport(dialer *net.Dialer, config *tls.Config) *http.Transport {
	return &http.Transport{
		DialContext:            dialer.DialContext,
		TLSClientConfig:        config.Clone(),
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           32,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: 1 << 20,
	}
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := g.proxyFor(request.URL)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return g.direct.RoundTrip(request)
	}
	if err := g.checkHost(request.Context(), request.URL.Hostname()); err != nil {
		return nil, err
	}
	return g.proxied.RoundTrip(request)
}

func (g *guard) checkConnection(_, address string, _ syscall.RawConn) error {
	endpoint, err := netip.ParseAddrPort(address)
	if err != nil {
		return errOddAddress
	}
	return g.check(endpoint.Addr())
}

// checkHost judges a host that a proxy will connect to. A name that does not resolve here passes, since behind a
// proxy it is usual that only the proxy can resolve outside names.
func (g *guard) checkHost(ctx context.Context, host string) error {
	// The proxy is given the ASCII form of a name, in which full-width digits and dots have become plain ones.
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(name); err == nil {
		return g.check(address)
	}
	if numericHost.MatchString(name) || !plainName.MatchString(name) {
		return errOddAddress
	}
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return g.check(netip.IPv6Loopback())
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	addresses, _ := g.resolve(ctx, "ip", host)
	for _, address := range addresses {
		if err := g.check(address); err != nil {
			return err
		}
	}
	return nil
}
