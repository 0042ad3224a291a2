// Package readonly makes connections to a cluster over which nothing can be changed.
package readonly

import (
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
