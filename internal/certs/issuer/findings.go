package issuer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/fault"
)

// Findings is what a pass has to tell of a bundle's certificates.
type Findings struct {
	// Fault stalls the bundle. If it is an Obstacle too, nothing new is rolled out.
	Fault    *fault.Fault
	Obstacle bool
	Warnings []string
	// Next is when something falls due. It may be zero.
	Next time.Time
}

// stall lets the rollout go on, and block does not. The first fault is the one that is reported.
func (f *Findings) stall(cause *fault.Fault) { f.Fault = cmp.Or(f.Fault, cause) }

func (f *Findings) block(cause *fault.Fault) { f.Fault, f.Obstacle = cmp.Or(f.Fault, cause), true }

// Warnf adds a warning, once.
func (f *Findings) Warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(f.Warnings, warning) {
		f.Warnings = append(f.Warnings, warning)
	}
}

// WakeAt asks for a pass no later than t, unless that is zero.
func (f *Findings) WakeAt(t time.Time) {
	if !t.IsZero() && (f.Next.IsZero() || t.Before(f.Next)) {
		f.Next = t
	}
}
