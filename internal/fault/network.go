package fault

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"
)

// DescribeNetworkError words a failure to reach a source in fixed phrases. Go's own messages hold ports, rotating
// addresses, stream numbers, the time of day and whole URLs.
func DescribeNetworkError(err error) string {
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "proxyconnect" {
		return "the proxy cannot be reached; check HTTPS_PROXY and HTTP_PROXY"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host name does not resolve; check the URL and the DNS"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the server's certificate is not trusted; check its names, its dates and its authority, " +
			"which may need ca.crt in secretRef"
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "remote error" {
		return "the server ended the TLS handshake; check whether it needs a client certificate, " +
			"tls.crt and tls.key in secretRef"
	}
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case timeout != nil && timeout.Timeout():
		return "the request timed out; check the server, and the network between it and the operator"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused; check the URL, and that the server is up"
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH):
		return "there is no route to the host; check the operator's network and proxy settings"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "the server does not speak https; check the URL's scheme and port"
	default:
		return "the connection failed before the download was complete; check the server and any proxy"
	}
}

// IsTransientStatus reports whether a server that gives an HTTP status may soon give another by itself.
func IsTransientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError
}
