package ui

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/platformbundle/operator/internal/model/digest"
)

// A stream rests for longer after a page that was slow to render, so that a large one takes little of a core.
const (
	// shortestRest gathers a burst of changes into one update.
	shortestRest = 100 * time.Millisecond
	// clockTick is how often times such as "in 40s" are worked out again. That asks the cluster nothing.
	clockTick = time.Second
)

// stream sends a page's content as a server-sent event, whenever it differs from the version that the browser has.
func (s *server) stream(w http.ResponseWriter, r *http.Request, render func(snapshot) ([]byte, error)) {
	w.Header().Set("Content-Type", "text/event-stream")
	shown := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("version"))
	if send(w, []byte("retry: 1000\n\n")) != nil {
		return
	}
	for r.Context().Err() == nil && r.Method == http.MethodGet {
		seen, changed := s.Cluster.read()
		started := time.Now()
		html, err := render(seen)
		took := time.Since(started)
		if version := digest.Short(html); err == nil && version != shown {
			shown, err = version, send(w, event(version, html))
		}
		if err != nil {
			return
		}
		select {
		case <-r.Context().Done():
		case <-changed:
			time.Sleep(min(shortestRest+4*took, clockTick))
		case <-time.After(clockTick + 20*took):
		}
	}
}

func send(w http.ResponseWriter, data []byte) error {
	if _, err := w.Write(data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// event frames text. A carriage return ends a line of the stream too, so it must not be left to start a field.
func event(id string, text []byte) []byte {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\n"), []byte("\ndata: "))
	return fmt.Appendf(nil, "id: %s\ndata: %s\n\n", id, text)
}
