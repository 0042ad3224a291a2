package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var (
	componentClause = regexp.MustCompile(`(?:^|; )component ([-a-z0-9]+): `)
	restClause      = regexp.MustCompile(`; (and \d+ more)$`)
)

// WaitsOf splits a phase's waitingFor by component. What belongs to none is under the empty name.
func WaitsOf(phase v1alpha1.PhaseStatus) map[string][]string {
	waits, text, more := map[string][]string{}, phase.WaitingFor, ""
	if match := restClause.FindStringSubmatch(text); match != nil {
		text, more = strings.TrimSuffix(text, match[0]), match[1]
	}
	owner, start := "", 0
	add := func(owner, wait string) {
		if wait != "" {
			waits[owner] = append(waits[owner], wait)
		}
	}
	for _, match := range componentClause.FindAllStringSubmatchIndex(text, -1) {
		name := text[match[2]:match[3]]
		if slices.ContainsFunc(phase.Components, func(c v1alpha1.ComponentStatus) bool { return c.Name == name }) {
			add(owner, text[start:match[0]])
			owner, start = name, match[1]
		}
	}
	add(owner, text[start:])
	add("", more)
	return waits
}

// CausesOf splits a message that reports several faults.
func CausesOf(message string) []string {
	return strings.Split(strings.ReplaceAll(printable(message), "; phase ", "\nphase "), "\n")
}

// blames reports whether a message has a fault of a component, with or without a file and line.
func blames(message, component string) bool {
	return strings.Contains(message, "component "+component+":") ||
		strings.Contains(message, "component "+component+",")
}

// UnderWay reports whether a phase has begun and is not ready.
func UnderWay(phase v1alpha1.PhaseStatus) bool {
	return phase.State == v1alpha1.PhaseProgressing || phase.State == v1alpha1.PhaseFailed
}

// ComponentState is how far one component of a phase has got. A failed phase fails only those that it blames.
func ComponentState(phase v1alpha1.PhaseStatus, c v1alpha1.ComponentStatus, verdict Verdict) v1alpha1.PhaseState {
	switch waiting := len(WaitsOf(phase)[c.Name]) > 0; {
	case UnderWay(phase) && !waiting && c.Ready == c.Total:
		return v1alpha1.PhaseReady
	case phase.State == v1alpha1.PhaseFailed && !blames(verdict.Message, c.Name):
		return v1alpha1.PhasePending
	}
	return phase.State
}
