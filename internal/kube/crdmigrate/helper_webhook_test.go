package crdmigrate

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// converter is a conversion webhook on loopback.
type converter struct {
	server *httptest.Server
	down   atomic.Bool
}

// newConverter calls convert with each object, which has its new apiVersion already.
func (r *rig) newConverter(convert func(object manifest.Fields, to string)) *converter {
	c := &converter{}
	c.server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if c.down.Load() {
			http.Error(w, "hunter2", http.StatusServiceUnavailable)
			return
		}
		review, err := manifest.Parse(must(io.ReadAll(request.Body)))
		if err != nil {
			return
		}
		objects := manifest.Maps(review, "request", "objects")
		for _, object := range objects {
			object["apiVersion"] = manifest.Text(review, "request", "desiredAPIVersion")
			convert(object, manifest.KindOf(object).Version)
		}
		review["response"] = manifest.Fields{
			"uid": manifest.Text(review, "request", "uid"), "convertedObjects": objects, "result": manifest.Fields{"status": "Success"},
		}
		delete(review, "request")
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review) // The server may have given up.
	}))
	r.t.Cleanup(c.server.Close)
	return c
}

// attach points a CRD at the webhook.
func (c *converter) attach(definition manifest.Fields) manifest.Fields {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.server.Certificate().Raw})
	manifest.Map(definition, "spec")["conversion"] = parse(
		`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %q}}}`,
		c.server.URL, base64.StdEncoding.EncodeToString(authority))
	return definition
}

func move(fields manifest.Fields, from, to string) {
	if value, ok := fields[from]; ok {
		fields[to] = value
		delete(fields, from)
	}
}

// sizeToCount converts between v1, which has spec.size, and v2, which has spec.count.
func sizeToCount(object manifest.Fields, to string) {
	if to == "v2" {
		move(manifest.Map(object, "spec"), "size", "count")
	} else {
		move(manifest.Map(object, "spec"), "count", "size")
	}
}

const counted = `count: {type: integer}`
