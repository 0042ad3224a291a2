package source

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
)

// Guarded returns a transport that reaches only the addresses that a source may have, directly or through the
// environment's proxy. tune may change each of the transports under it, but must keep calling its DialContext.
func Guarded(allowLoopback bool, config *tls.Config, tune func(*http.Transport)) http.RoundTripper {
	g := newGuard(allowLoopback).with(config, false)
	tune(g.direct)
	tune(g.proxied)
	return g
}

// DescribeRefusedAddress words, with its remedy, why the guard ended a request. It returns "" for any other error.
func DescribeRefusedAddress(err error) string {
	switch {
	case errors.Is(err, errLinkLocal):
		return "is at a link-local or cloud metadata address, which is always refused; use another address"
	case errors.Is(err, errLoopback):
		return "is at a loopback address; use another address, or start the operator with --allow-loopback-sources"
	case errors.Is(err, errOddAddress):
		return "has neither a name nor a well-formed IP address; correct the URL"
	}
	return ""
}

// CheckLiteral judges a host that is an IP address, and makes no request. A name is judged when it is dialled.
func CheckLiteral(host string, allowLoopback bool) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return checkAddress(address, allowLoopback)
	}
	return nil
}

// Transport returns a transport that passes the same guard as a source's download. It trusts the ca.crt of a Secret,
// and presents its tls.crt and tls.key. A refused address is a fault.
func Transport(secret map[string][]byte, allowLoopback bool) (http.RoundTripper, error) {
	l := login{ca: string(secret["ca.crt"]), cert: string(secret["tls.crt"]), key: string(secret["tls.key"])}
	if err := l.check(); err != nil {
		return nil, err
	}
	return newGuard(allowLoopback).with(l.tlsConfig(), false), nil
}

// Dialer returns a dialer that refuses the same addresses as a source's download does.
func Dialer(allowLoopback bool) *net.Dialer {
	return &net.Dialer{Control: newGuard(allowLoopback).checkConnection}
}
