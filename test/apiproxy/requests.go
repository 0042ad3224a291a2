package apiproxy

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// Request is one request that a client sent.
type Request struct {
	// Method and Path are those of HTTP. Path has no query.
	Method, Path string
	// Watch and DryRun reflect the query.
	Watch, DryRun bool
	// As is the user that the request impersonates, if any.
	As string
	// Status is the API server's answer, that of an injected fault, 503 if the proxy refused the request,
	// and 0 while there is no answer.
	Status int
}

// IsWrite reports whether the request is anything but a read. A dry run is a write: it calls admission webhooks.
func (r Request) IsWrite() bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions
}

// String is one line for a failure message.
func (r Request) String() string {
	line := r.Method + " " + r.Path
	if r.Watch {
		line += " (watch)"
	}
	if r.DryRun {
		line += " (dry run)"
	}
	if r.Status == 0 {
		return line + " -> no answer"
	}
	return fmt.Sprintf("%s -> %d", line, r.Status)
}

func describe(r *http.Request) Request {
	query := r.URL.Query()
	watch, _ := strconv.ParseBool(query.Get("watch")) // absent means false
	return Request{Method: r.Method, Path: r.URL.Path, Watch: watch, DryRun: query.Has("dryRun"), As: r.Header.Get("Impersonate-User")}
}

// Requests returns what has arrived since the last Reset, in order, refused requests included. A request is listed
// before it is forwarded, and so before its effect can be seen.
func (p *Proxy) Requests() []Request {
	p.journal.mu.Lock()
	defer p.journal.mu.Unlock()
	requests := make([]Request, len(p.journal.requests))
	for i, request := range p.journal.requests {
		requests[i] = *request
	}
	return requests
}

// Writes returns the writes among Requests.
func (p *Proxy) Writes() []Request {
	return slices.DeleteFunc(p.Requests(), func(r Request) bool { return !r.IsWrite() })
}

// Unanswered returns how many requests still wait for the start of their answer.
func (p *Proxy) Unanswered() int {
	p.journal.mu.Lock()
	defer p.journal.mu.Unlock()
	return len(p.journal.open)
}

// Reset forgets the requests so far.
func (p *Proxy) Reset() {
	p.journal.mu.Lock()
	defer p.journal.mu.Unlock()
	p.journal.requests = nil
}

type journal struct {
	mu       sync.Mutex
	requests []*Request
	open     []*Request
}

// add lists a request, and returns the function that notes its status. It heeds only its first call.
func (j *journal) add(request Request) (answered func(status int)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.requests, j.open = append(j.requests, &request), append(j.open, &request)
	return func(status int) {
		j.mu.Lock()
		defer j.mu.Unlock()
		if i := slices.Index(j.open, &request); i >= 0 {
			request.Status, j.open = status, slices.Delete(j.open, i, i+1)
		}
	}
}
