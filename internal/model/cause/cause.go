// Package cause reads, from the statuses of Pods and their Events, why a workload is not ready.
//
// A cause names no Pod, node, count or time, so it is the same at each look and on each cluster. It never quotes what a
// container or a probe has printed.
package cause

import (
	"cmp"
	"slices"
	"strings"
)

// Kind is a class of causes. A lesser one comes earlier in a Pod's life, and so says more.
type Kind int

// The kinds.
const (
	Refused Kind = iota + 1
	Unschedulable
	Mount
	Sandbox
	Image
	Config
	Crash
	Probe
)

// Cause is one reason for which Pods do not work. The zero value is none.
type Cause struct {
	Kind Kind
	// What is the matter, and Why as far as Kubernetes says so at the moment.
	What, Why string
	// Remedy is what to check or run.
	Remedy string
}

// String is empty for no cause.
func (c Cause) String() string {
	if c.Kind == 0 {
		return ""
	}
	return strings.TrimSuffix(c.What+": "+c.Why, ": ") + "; " + c.Remedy
}

func compare(a, b Cause) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.What, b.What), cmp.Compare(b.Why, a.Why))
}

// Shown is the cause that the status gives. Pods pass through many states as they fail again and again, and it stays
// the same through them.
type Shown struct {
	Cause
	// Doubted means that the last look did not find it.
	Doubted bool
}

// After returns what to show after a look. A cause gives way once two looks in a row have not found it. If no look will
// follow, it gives way to another at once, and never to none: a Job that has failed may have deleted its Pods.
func (s Shown) After(found []Cause, last bool) Shown {
	var best Cause
	if len(found) > 0 {
		best = slices.MinFunc(found, compare)
	}
	stands := slices.ContainsFunc(found, func(c Cause) bool {
		return c.What == s.What && (c.Why == s.Why || c.Why == "" && s.Why != "" && best.Why == "")
	})
	switch {
	case s.Kind == 0, best.What == s.What && s.Why == "":
		return Shown{Cause: best}
	case stands, last && len(found) == 0:
		return Shown{Cause: s.Cause}
	case s.Doubted, last:
		return Shown{Cause: best}
	}
	return Shown{Cause: s.Cause, Doubted: true}
}
