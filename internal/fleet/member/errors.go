package member

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
)

var (
	errSilent   = unreachable("the API server does not answer in time: check it, and the network from the hub")
	errBroken   = unreachable("the connection to the API server broke: check it, and any proxy before it")
	errTooLarge = unreachable("an answer of the API server is larger than 64 MiB: check the member's bundles")
	errProvider = unreachable("the access provider's command gave no credentials in time: " +
		"check that it is in the operator's Pod, and see the operator's log for its errors")
	errRedirect      = misconfigured("the server answers with a redirect, which the hub refuses: give the final URL")
	errNotKubernetes = misconfigured("the server does not answer as a Kubernetes API server: check its URL")
	errUnauthorized  = misconfigured("the API server does not accept the credentials (401 Unauthorized): " +
		"renew them, as `kubectl bundle join` does")
	errForbidden = fault.Blockedf(v1alpha1.ReasonPermissionDenied,
		"the hub is forbidden to get the namespace kube-system, or to list and watch platformbundles: "+
			"grant that in the member, as `kubectl bundle join` does")
)

func unreachable(message string) *fault.Fault {
	return fault.Transientf(v1alpha1.ReasonUnreachable, "%s", message)
}

func misconfigured(message string) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonKubeconfigInvalid, "%s", message)
}

// Describe returns a failure to reach the member without the request that met it, so that equal causes read alike. Any
// other error of a Client, such as the API server's own answer, is returned as it is.
func Describe(err error) error {
	if known, ok := errors.AsType[*fault.Fault](err); ok {
		return known
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errSilent
	}
	if apierrors.IsUnauthorized(err) {
		return errUnauthorized
	}
	return err
}

// explain words why a member cannot be followed. It quotes nothing that the server said.
func explain(err error) *fault.Fault {
	if known, ok := errors.AsType[*fault.Fault](Describe(err)); ok {
		return known
	}
	answer, ok := errors.AsType[*apierrors.StatusError](err)
	switch {
	case !ok, apierrors.IsNotFound(err):
		return errNotKubernetes
	case apierrors.IsForbidden(err):
		return errForbidden
	}
	code := int(answer.Status().Code)
	return fault.Transientf(v1alpha1.ReasonUnreachable,
		"the API server answers %d %s: check it, and any proxy before it", code, http.StatusText(code))
}

// networkFault words the failure of a request that was made within ctx. Go's messages hold ports, addresses and times.
func networkFault(ctx context.Context, err error) error {
	if refusal := source.DescribeRefusedAddress(err); refusal != "" {
		return misconfigured("the server " + refusal)
	}
	if known, ok := errors.AsType[*fault.Fault](err); ok {
		return known
	}
	operation, _ := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case operation != nil && operation.Op == "proxyconnect", unresolved,
		errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ECONNREFUSED):
		return unreachable(strings.Replace(fault.DescribeNetworkError(err), ";", ":", 1))
	case untrusted:
		return misconfigured("the server's certificate is not trusted: check its names and dates against the " +
			"server's URL and certificate-authority-data")
	case notTLS:
		return misconfigured("the server does not speak https: check its URL's port")
	case operation != nil && operation.Op == "remote error":
		return misconfigured("the server ended the TLS handshake: check the client certificate")
	case ctx.Err() != nil, timeout != nil && timeout.Timeout():
		return errSilent
	}
	return errBroken
}
