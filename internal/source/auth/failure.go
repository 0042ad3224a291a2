package auth

import (
	"errors"
	"net/http"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// witness is a transport that remembers how its last request ended, as some SDKs turn that into text. It serves one
// login, whose requests follow each other.
type witness struct {
	next http.RoundTripper
	// host is empty until there is a request, and status is 0 if that had no answer.
	host   string
	status int
	err    error
}

func (w *witness) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.next.RoundTrip(request)
	w.host, w.status, w.err = request.URL.Hostname(), 0, err
	if err == nil {
		w.status = response.StatusCode
	}
	return response, err
}

// client follows no redirect, which would take a token along in the body.
func (w *witness) client() *http.Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: w, CheckRedirect: stay, Timeout: timeout}
}

func (w *witness) failed(refusal string) error { return failed(w.host, w.status, w.err, refusal) }

// failed classifies the failure of one request by its HTTP status, which is 0 if there was no answer.
func failed(service string, status int, err error, refusal string) error {
	switch known, classified := errors.AsType[*fault.Fault](err); {
	case classified:
		return known
	case status == 0:
		return fault.Transientf(v1alpha1.ReasonSourceUnavailable, "%s: %s", service, fault.DescribeNetworkError(err))
	case status < http.StatusBadRequest:
		return blockedf("the answer of %s holds no token; check any proxy", service)
	case fault.IsTransientStatus(status):
		return fault.Transientf(v1alpha1.ReasonSourceUnavailable,
			"%s answered %d; check it if this lasts", service, status)
	}
	return blockedf("%s %s", service, refusal)
}

func blockedf(format string, args ...any) error {
	return fault.Blockedf(v1alpha1.ReasonSourceUnavailable, format, args...)
}
