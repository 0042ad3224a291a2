package metrics

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Requests measures the requests that are sent to the API server.
type Requests struct {
	total    *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

// NewRequests returns a collector that has seen no request.
func NewRequests() *Requests {
	return &Requests{
		total: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "api_requests_total",
			Help: `Requests to the API server. The code is "error" if there was no answer.`,
		}, []string{"verb", "code"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: prefix + "api_request_duration_seconds", Help: "Time until the API server began to answer.",
			Buckets: []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30},
		}, []string{"verb"}),
	}
}

// Describe implements prometheus.Collector.
func (r *Requests) Describe(out chan<- *prometheus.Desc) {
	r.total.Describe(out)
	r.duration.Describe(out)
}

// Collect implements prometheus.Collector.
func (r *Requests) Collect(out chan<- prometheus.Metric) {
	r.total.Collect(out)
	r.duration.Collect(out)
}

// Wrap returns a transport that is measured.
func (r *Requests) Wrap(next http.RoundTripper) http.RoundTripper { return &measured{r, next} }

type measured struct {
	requests *Requests
	next     http.RoundTripper
}

func (m *measured) RoundTrip(request *http.Request) (*http.Response, error) {
	began, verb, code := time.Now(), verbOf(request), "error"
	response, err := m.next.RoundTrip(request)
	if err == nil {
		code = strconv.Itoa(response.StatusCode)
	} else if request.Context().Err() != nil && verb == "watch" {
		return response, err // A watch that is no longer wanted has not failed.
	}
	m.requests.total.WithLabelValues(verb, code).Inc()
	m.requests.duration.WithLabelValues(verb).Observe(time.Since(began).Seconds())
	return response, err
}

// WrappedRoundTripper lets client-go reach the connections.
func (m *measured) WrappedRoundTripper() http.RoundTripper { return m.next }

func verbOf(request *http.Request) string {
	switch request.Method {
	case http.MethodPost:
		return "create"
	case http.MethodPut:
		return "update"
	case http.MethodDelete:
		return "delete"
	case http.MethodPatch:
		if strings.HasPrefix(request.Header.Get("Content-Type"), "application/apply-patch") {
			return "apply"
		}
		return "patch"
	}
	if watch, _ := strconv.ParseBool(request.URL.Query().Get("watch")); watch {
		return "watch"
	}
	return "read"
}
