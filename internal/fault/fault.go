// Package fault classifies errors once, where they arise, so that callers know whether to stall, to retry slowly or
// to back off.
package fault

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Class says who can fix a fault. A greater class is a worse one.
type Class int

const (
	// Transient faults pass by themselves and are retried with backoff.
	Transient Class = iota
	// Blocked faults need a change outside the bundle. They stall it, and are retried slowly.
	Blocked
	// Invalid faults need a change of the bundle or of its sources. They stall it.
	Invalid
)

// Fault is an error that is fit for a bundle's status. Its message names the place and the remedy, holds no Secret
// value, and is the same each time the same thing goes wrong.
type Fault struct {
	Class   Class           `json:"class"`
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`

	unabridged bool
}

func (f *Fault) Error() string { return f.Message }

// Transientf returns a Transient fault.
func Transientf(reason v1alpha1.Reason, format string, args ...any) *Fault {
	return &Fault{Class: Transient, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Blockedf returns a Blocked fault.
func Blockedf(reason v1alpha1.Reason, format string, args ...any) *Fault {
	return &Fault{Class: Blocked, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Invalidf returns an Invalid fault.
func Invalidf(reason v1alpha1.Reason, format string, args ...any) *Fault {
	return &Fault{Class: Invalid, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// From returns the fault in err, with err's whole message. An error that nobody classified is a failed request to
// the cluster, which passes by itself unless a permission is missing.
func From(err error) *Fault {
	if f, ok := errors.AsType[*Fault](err); ok {
		return &Fault{Class: f.Class, Reason: f.Reason, Message: err.Error()}
	}
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), `" cannot `) {
		return Blockedf(v1alpha1.ReasonPermissionDenied, "%s: grant that permission", err)
	}
	return Transientf(v1alpha1.ReasonClusterUnavailable, "%s", Steady(err.Error()))
}

// At returns the fault with its place put before its message.
func (f *Fault) At(place string) *Fault {
	return &Fault{Class: f.Class, Reason: f.Reason, Message: place + ": " + f.Message}
}
