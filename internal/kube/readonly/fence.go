package readonly

import (
	"context"
	"net/http"

	"k8s.io/client-go/rest"
)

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
