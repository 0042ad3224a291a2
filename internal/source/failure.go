package source

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// at puts a place before a fault's message. Other errors, such as the caller's own cancellation, pass as they are.
func at(place string, err error) error {
	if known, ok := errors.AsType[*fault.Fault](err); ok {
		return known.At(place)
	}
	return err
}

// statusError is an HTTP status other than the one that was hoped for.
type statusError int

func (s statusError) Error() string {
	return strings.TrimSpace("the server answered " + strconv.Itoa(int(s)) + " " + http.StatusText(int(s)))
}

// failure returns the fault for an error in talking to e, or nil for nil. It names e and never a redirect's target,
// which is often signed separately for each request.
func (e endpoint) failure(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if known, ok := errors.AsType[*fault.Fault](err); ok {
		return known.At(e.place)
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return e.statusFault(status).At(e.place)
	}
	return fault.Transientf(v1alpha1.ReasonSourceUnavailable, "%s: %s", e.place, fault.DescribeNetworkError(err))
}

func (e endpoint) statusFault(status statusError) *fault.Fault {
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case fault.IsTransientStatus(int(status)):
		return fault.Transientf(v1alpha1.ReasonSourceUnavailable, "%v; check it if this lasts", status)
	case denied && e.identity != nil:
		return unavailablef("%v; %s", status, e.identity.Remedy())
	case denied && e.mirror != nil:
		return unavailablef("%v; check the URL, and the mirror's credentials", status)
	case denied && e.foreign:
		return unavailablef("%v; the repository's credentials are not sent to another host: "+
			"if this one is to have them, set passCredentials", status)
	case denied && e.login.authorization() == "":
		return unavailablef("%v; check the URL, and give credentials for this host in secretRef", status)
	case denied:
		return unavailablef("%v; check the URL, and the credentials in secretRef", status)
	}
	return unavailablef("%v; check the URL", status)
}

// nameDeadline reports the caller's deadline as a timeout of the fetch that it cut short.
func nameDeadline(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Transientf(v1alpha1.ReasonSourceUnavailable, "%s", fault.DescribeNetworkError(err))
	}
	return err
}
