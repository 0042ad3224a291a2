// Package readonly makes connections to a cluster over which nothing can be changed.
package readonly

import (
	"errors"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// The errors of the requests that are held back. ErrDelete is an ErrWrite too.
var (
	ErrWrite  = errors.New("the connection is read-only")
	ErrDelete = errors.Join(ErrWrite)
)

// Config returns a copy of config whose clients send only reads, dry runs and questions about permissions. Any other
// request fails with ErrWrite before it leaves the process.
func Config(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{next} })
	return config
}

type guard struct{ next http.RoundTripper }

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	if harmless(r) {
		return g.next.RoundTrip(r)
	}
	if r.Body != nil {
		r.Body.Close()
	}
	if r.Method == http.MethodDelete {
		return nil, ErrDelete
	}
	return nil, ErrWrite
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
