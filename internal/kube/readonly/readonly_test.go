package readonly_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/kube/readonly"
)

func TestOnlyHarmlessRequestsLeave(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	client, err := rest.HTTPClientFor(readonly.Config(&rest.Config{Host: server.URL}))
	if err != nil {
		t.Fatal(err)
	}
	const object = "/api/v1/namespaces/a/configmaps/b"
	for _, c := range []struct {
		method, path string
		want         error
	}{
		{http.MethodGet, object, nil},
		{http.MethodPatch, object + "?dryRun=All", nil},
		{http.MethodPost, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", nil},
		{http.MethodPatch, object, readonly.ErrWrite},
		{http.MethodPatch, object + "?dryRun=", readonly.ErrWrite},
		{http.MethodPut, object, readonly.ErrWrite},
		{http.MethodPost, "/apis/example.com/v1/reviews", readonly.ErrWrite},
		{http.MethodDelete, object + "?dryRun=All", readonly.ErrWrite},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, server.URL+c.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err == nil {
			response.Body.Close()
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s %s: got %v, want %v", c.method, c.path, err, c.want)
		}
	}
}
