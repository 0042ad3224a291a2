package source

import "net/http"

// Transport returns a transport that passes the same guard as a source's download. It trusts the ca.crt of a Secret,
// and presents its tls.crt and tls.key. A refused address is a fault.
func Transport(secret map[string][]byte, allowLoopback bool) (http.RoundTripper, error) {
	l := login{ca: string(secret["ca.crt"]), cert: string(secret["tls.crt"]), key: string(secret["tls.key"])}
	if err := l.check(); err != nil {
		return nil, err
	}
	return newGuard(allowLoopback).with(l.tlsConfig(), false), nil
}
