// Package readonly makes connections to a cluster over which nothing can be changed.
package readonly

import (
	"context"
	"errors"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// ErrWrite is the error of a request that is held back.
var ErrWrite = errors.New("the connection is read-only")

// Config returns a copy of config whose clients send only reads, dry runs and questions about permissions. Any other
// request fails with ErrWrite before it leaves the process.
func Config(config *rest.Config) *rest.Config {
	return Fenced(config, func(*http.Request) error { return ErrWrite })
}

func harmless(r *http.Request) bool {
	switch r.Method {
	case http.MethodGet:
		return true
	case http.MethodPost, http.MethodPatch: // A delete takes its options from its body, whatever its query says.
		_, review, _ := strings.Cut(r.URL.Path, "/apis/authorization.k8s.io/v1/")
		return r.URL.Query().Get("dryRun") == metav1.DryRunAll || strings.HasSuffix(review, "reviews")
	}
	return false
}

// Fenced returns a copy of config whose clients ask check before each request that could change the cluster. If it
// returns an error, the request fails with that before it leaves the process.
func Fenced(config *rest.Config, check func(*http.Request) error) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return fence{next, check} })
	return config
}

type fence struct {
	next  http.RoundTripper
	check func(*http.Request) error
}

func (f fence) RoundTrip(r *http.Request) (*http.Response, error) {
	if harmless(r) {
		return f.next.RoundTrip(r)
	}
	if err := f.check(r); err != nil {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	return f.next.RoundTrip(r)
}

type checkKey struct{}

// Unless returns a context under which CheckContext lets a write through only if check passes.
func Unless(ctx context.Context, check func(context.Context) error) context.Context {
	return context.WithValue(ctx, checkKey{}, check)
}

// CheckContext runs the check that Unless has put in a request's context, if there is one.
func CheckContext(r *http.Request) error {
	if check, ok := r.Context().Value(checkKey{}).(func(context.Context) error); ok {
		return check(r.Context())
	}
	return nil
}
