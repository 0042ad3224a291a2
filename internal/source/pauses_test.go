package source

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func TestPausesAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := pauses{newCache[pause](1)}, time.Now()
		var sent []time.Duration
		headers := []string{"2", start.Add(time.Minute).UTC().Format(http.TimeFormat), ""}
		ask := func(wantSent int) {
			t.Helper()
			response, err := p.respect(&http.Request{}, "server", func(*http.Request) (*http.Response, error) {
				sent = append(sent, time.Since(start))
				return &http.Response{StatusCode: http.StatusTooManyRequests,
					Header: http.Header{"Retry-After": {headers[len(sent)-1]}}, Body: http.NoBody}, nil
			})
			must(t, err)
			must(t, response.Body.Close())
			if response.StatusCode != http.StatusTooManyRequests || len(sent) != wantSent {
				t.Fatalf("got %d after requests at %v", response.StatusCode, sent)
			}
		}
		ask(2)
		time.Sleep(50 * time.Second)
		ask(2)
		time.Sleep(4 * time.Second)
		ask(3)
		if sent[1] != 2*time.Second || sent[2] != time.Minute {
			t.Errorf("got requests at %v", sent)
		}
	})
}

func TestAPauseHoldsForEverySession(t *testing.T) {
	var requests atomic.Int32
	server, f := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", map[int32]string{1: "0", 2: "3600"}[requests.Add(1)])
		w.WriteHeader(http.StatusTooManyRequests)
	}), loopbackFetcher()
	for _, path := range []string{"/a", "/b"} {
		_, err := fetch(t, f, server.URL+path, "")
		expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "429")
	}
	if requests.Load() != 2 {
		t.Errorf("got %d requests", requests.Load())
	}
}
