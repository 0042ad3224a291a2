package member

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/connrotation"

	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/source"
)

const (
	// requestTimeout leaves room for the slowest webhook that Kubernetes allows, 30 s.
	requestTimeout = 45 * time.Second
	maxAnswerBytes = 64 << 20
)

// link sends requests to one server, through the guard that sources pass. It follows no redirect, and its errors hold
// no credential and no address.
type link struct {
	server      *url.URL
	token       atomic.Pointer[string]
	next        http.RoundTripper
	connections *connrotation.ConnectionTracker
}

func newLink(access *inventory.Access, options Options) *link {
	config := access.Config()
	l := &link{connections: connrotation.NewConnectionTracker()}
	l.token.Store(new(config.BearerToken))
	l.server, _ = url.Parse(config.Host) // The inventory has checked it, and the certificates too.
	l.next = roundTripper(func(*http.Request) (*http.Response, error) { return nil, errProvider })

	settings, err := config.TransportConfig()
	if err != nil {
		return l
	}
	tlsConfig, err := transport.TLSConfigFor(settings)
	if err != nil {
		return l
	}
	l.next = source.Guarded(options.AllowLoopback, tlsConfig, func(t *http.Transport) {
		t.DialContext = connrotation.NewDialerWithTracker(t.DialContext, l.connections).DialContext
	})
	if config.ExecProvider != nil {
		l.next = throughProvider(settings.WrapTransport, l.next)
	}
	return l
}

func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, isWatch := request.Context(), request.URL.Query().Get("watch") == "true"
	if !isWatch {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, requestTimeout)
		defer cancel()
	}
	response, err := l.next.RoundTrip(l.address(ctx, request))
	if err != nil {
		return nil, networkFault(ctx, err)
	}
	if isWatch && response.StatusCode == http.StatusOK {
		return response, nil
	}
	if err := readWhole(response); err != nil {
		return nil, networkFault(ctx, err)
	}
	return response, nil
}

func (l *link) address(ctx context.Context, request *http.Request) *http.Request {
	request = request.Clone(ctx)
	target := request.URL
	request.Host, target.Host = "", l.server.Host
	target.Path, target.RawPath = strings.TrimSuffix(l.server.Path, "/")+target.Path, ""
	if token := *l.token.Load(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

// readWhole takes in an answer while its deadline holds.
func readWhole(response *http.Response) error {
	defer response.Body.Close()
	if response.StatusCode/100 == 3 {
		return errRedirect
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if err != nil {
		return err
	}
	if len(body) > maxAnswerBytes {
		return errTooLarge
	}
	// A gateway's refusal may quote the request's headers, and becomes the text of an error.
	token := strings.TrimPrefix(response.Request.Header.Get("Authorization"), "Bearer ")
	if response.StatusCode >= http.StatusBadRequest && token != "" {
		body = bytes.ReplaceAll(body, []byte(token), []byte("***"))
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}
