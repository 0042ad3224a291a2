package view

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

// waitsOf splits a phase's waitingFor by component. What belongs to none is under the empty name.
func waitsOf(phase v1alpha1.PhaseStatus) map[string][]string {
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

// causesOf splits a message that reports several faults.
func causesOf(message string) []string {
	return strings.Split(strings.ReplaceAll(printable(message), "; phase ", "\nphase "), "\n")
}

// blames reports whether a message has a fault of a component, with or without a file and line.
func blames(message, component string) bool {
	return strings.Contains(message, "component "+component+":") ||
		strings.Contains(message, "component "+component+",")
}
