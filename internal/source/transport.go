package source

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/platformbundle/operator/internal/model/digest"
)

// transport sends the requests for one endpoint, whichever library makes them. It shows the login to that endpoint's
// origin alone, and holds every answer to the limits.
type transport struct {
	fetcher  *Fetcher
	endpoint endpoint
	// home is the origin that the login is for.
	home *url.URL
	// authorization is the header for home, unless the caller sets its own.
	authorization string
}

func (f *Fetcher) client(e endpoint) *http.Client {
	return transport{fetcher: f, endpoint: e, home: e.url, authorization: e.login.authorization()}.client()
}

func (t transport) client() *http.Client {
	return &http.Client{Transport: t, CheckRedirect: checkRedirect}
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if t.fetcher.options.UserAgent != "" && request.UserAgent() == "" {
		request.Header.Set("User-Agent", t.fetcher.options.UserAgent)
	}
	if err := t.endpoint.confine(request); err != nil {
		return nil, err
	}
	origin, shown := originOf(request.URL), login{ca: t.endpoint.login.ca}
	if origin == originOf(t.home) || isUpgrade(t.home, request.URL) {
		shown = t.endpoint.login
		if t.authorization != "" {
			request.Header.Set("Authorization", t.authorization)
		}
	}
	g := t.fetcher.guardFor(shown, t.endpoint.publicOnly)
	pauseKey := origin + shown.id() + t.endpoint.identity.Key()
	return t.fetcher.pauses.respect(request, pauseKey, func(request *http.Request) (*http.Response, error) {
		return sendLimited(g, request, t.fetcher.maxSilence)
	})
}

// guardFor returns a pool of connections for a login's certificates. One that is dropped closes when it is idle.
func (f *Fetcher) guardFor(l login, publicOnly bool) *guard {
	if l.ca == "" && l.cert == "" && !publicOnly {
		return f.guard
	}
	key := digest.Of(l.ca, l.cert, l.key, strconv.FormatBool(publicOnly))
	g := f.guards.get(key)
	if g == nil {
		g = f.guard.with(l.tlsConfig(), publicOnly)
		f.guards.put(key, g, 1)
	}
	return g
}

// sendLimited ends a request that takes too long, falls silent or delivers too much.
func sendLimited(through http.RoundTripper, request *http.Request, maxSilence time.Duration) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), maxDownloadTime)
	body := &limitedBody{caller: request.Context(), ctx: ctx, cancel: cancel, maxSilence: maxSilence}
	body.silence = time.AfterFunc(maxSilence, cancel)
	response, err := through.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer body.stop()
		return nil, body.explain(err)
	}
	body.ReadCloser, response.Body = response.Body, body
	if response.ContentLength > maxDownloadBytes {
		_ = body.Close()
		return nil, errDownloadSize
	}
	return response, nil
}

type limitedBody struct {
	io.ReadCloser
	caller, ctx context.Context
	cancel      context.CancelFunc
	silence     *time.Timer
	maxSilence  time.Duration
	received    int
}

func (b *limitedBody) Read(p []byte) (int, error) {
	b.silence.Reset(b.maxSilence)
	n, err := b.ReadCloser.Read(p)
	b.silence.Stop() // A slow reader is no silent server.
	b.received += n
	if b.received > maxDownloadBytes {
		return 0, errDownloadSize
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = nameCut(b.explain(err))
	}
	return n, err
}

func (b *limitedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *limitedBody) stop() {
	b.silence.Stop()
	b.cancel()
}

// explain reports a request that a limit ended as having timed out.
func (b *limitedBody) explain(err error) error {
	if b.ctx.Err() != nil && b.caller.Err() == nil {
		return context.DeadlineExceeded
	}
	return err
}
