package apiproxy

import (
	"bytes"
	"context"
	"crypto/subtle"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
)

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+p.token)) != 1 {
		http.Error(w, "the proxy's bearer token is required", http.StatusUnauthorized)
		return
	}
	request := describe(r)
	answered := p.journal.add(request)
	defer answered(0)
	switch fault := p.faults.next(request); {
	case fault == LostResponse:
		p.pass(httptest.NewRecorder(), r, request, answered)
		panic(http.ErrAbortHandler)
	case fault != NoFault:
		fault.answer(w, answered)
	case request.Watch:
		p.pass(stallable{w, r.Context(), &p.faults}, r, request, answered)
	default:
		p.pass(w, r, request, answered)
	}
}

func (p *Proxy) pass(w http.ResponseWriter, r *http.Request, request Request, answered func(int)) {
	if request.IsWrite() {
		p.serveWrite(w, r, answered)
	} else {
		p.serveRead(w, r, request.Watch, answered)
	}
}

func (p *Proxy) serveRead(w http.ResponseWriter, r *http.Request, watch bool, answered func(int)) {
	lifetime, admitted := p.gate.admitRead()
	if !admitted {
		refuse(w, answered)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(lifetime, cancel)()
	if watch {
		defer context.AfterFunc(p.faults.watchLifetime(), cancel)()
	}
	p.forward(w, r.WithContext(ctx), answered)
}

func (p *Proxy) serveWrite(w http.ResponseWriter, r *http.Request, answered func(int)) {
	// A write that is counted must reach the server whole, even if its client dies meanwhile.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	admitted, last := p.gate.admitWrite()
	if !admitted {
		refuse(w, answered)
		return
	}
	write := r.WithContext(p.lifetime)
	write.Body = io.NopCloser(bytes.NewReader(body))

	if !last {
		defer p.gate.finishWrite()
		p.forward(w, write, answered)
		return
	}
	p.forward(httptest.NewRecorder(), write, answered)
	p.gate.finishWrite()
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

// forward passes on a watch's events as they come, as ReverseProxy flushes whatever has no Content-Length.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, answered func(int)) {
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(p.upstream)
			r.Out.Header.Del("Authorization")
		},
		ModifyResponse: func(response *http.Response) error {
			answered(response.StatusCode)
			return nil
		},
		Transport: p.transport,
		ErrorLog:  silent,
	}
	proxy.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, answered func(int)) {
	answered(http.StatusServiceUnavailable)
	http.Error(w, "the proxy has cut off the API server", http.StatusServiceUnavailable)
}
