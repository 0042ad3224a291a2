package offline

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Overlay returns a copy of config through which some ConfigMaps and Secrets are read in place of the cluster's.
func Overlay(config *rest.Config, documents []manifest.Document) (*rest.Config, error) {
	objects := map[string]manifest.Fields{}
	for _, document := range documents {
		object, err := stored(document)
		if err != nil {
			return nil, err
		}
		id := manifest.IDOf(object)
		objects[id.Namespace+"/"+strings.ToLower(id.Kind)+"s/"+id.Name] = object
	}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return overlay{next: next, objects: objects} })
	return config, nil
}

type overlay struct {
	next    http.RoundTripper
	objects map[string]manifest.Fields
}

func (o overlay) RoundTrip(r *http.Request) (*http.Response, error) {
	_, path, _ := strings.Cut(r.URL.Path, "/api/v1/namespaces/")
	if r.Method != http.MethodGet || o.objects[path] == nil {
		return o.next.RoundTrip(r)
	}
	body, _ := json.Marshal(o.objects[path]) // It was decoded from JSON.
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
}
