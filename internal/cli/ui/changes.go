package ui

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// The lines of diff that a page has: for one object, for all, and unfolded.
const (
	mostObjectLines = 400
	mostPageLines   = 8000
	mostOpenLines   = 150
)

// changeSet is a plan, or the difference between two revisions.
type changeSet struct {
	Summary string
	Remarks []remark
	Changes []change
	Lists   []list
	// Whole is the command that prints what the page leaves out, if it leaves anything out.
	Whole string
}

type remark struct{ Tone, Text string }

type list struct {
	Title, Tone string
	Items       []string
}

type change struct {
	report.Change
	Sign, Tone     string
	Lines          []diffLine
	Added, Removed int
	// Cut is how many lines are left out.
	Cut  int
	Open bool
}

type diffLine struct{ Class, Text string }

var (
	lineClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
	actionLooks = map[decide.Verb]struct{ sign, tone string }{
		decide.Create: {"+", "good"}, decide.Update: {"~", "warn"}, decide.Recreate: {"!", "bad"},
		decide.Adopt: {">", "busy"}, decide.Delete: {"-", "bad"}, decide.Keep: {"=", "idle"},
	}
)

func newChangeSet(summary string, changes []report.Change, whole string) *changeSet {
	set := &changeSet{Summary: summary}
	room, openRoom := mostPageLines, mostOpenLines
	for _, c := range changes {
		shown := newChange(c, min(room, mostObjectLines))
		room -= len(shown.Lines)
		if c.Action != decide.Create && len(shown.Lines) <= openRoom {
			shown.Open, openRoom = true, openRoom-len(shown.Lines)
		}
		if shown.Cut > 0 {
			set.Whole = whole
		}
		set.Changes = append(set.Changes, shown)
	}
	return set
}

func newChange(c report.Change, room int) change {
	shown := change{Change: c, Sign: actionLooks[c.Action].sign, Tone: actionLooks[c.Action].tone}
	for line := range strings.Lines(c.Diff) {
		switch line[0] {
		case '+':
			shown.Added++
		case '-':
			shown.Removed++
		}
		if len(shown.Lines) == room {
			shown.Cut++
			continue
		}
		text := terminal.Printable(strings.TrimSuffix(line, "\n"), unicode.ReplacementChar)
		shown.Lines = append(shown.Lines, diffLine{lineClasses[line[0]], text})
	}
	return shown
}

func planChanges(r *report.Report, whole string) *changeSet {
	set := newChangeSet(r.Summary(), r.Changes, whole)
	for _, consequence := range r.Consequences() {
		set.Remarks = append(set.Remarks, remark{tones[consequence.Style], consequence.Text})
	}
	var faults, hooks, paused []string
	for _, f := range r.Faults {
		faults = append(faults, string(f.Reason)+": "+f.Message)
	}
	for _, h := range r.Hooks {
		hooks = append(hooks, fmt.Sprintf("%s (%s of %s)", h.ID, h.Event, h.Component))
	}
	for _, c := range r.Paused {
		paused = append(paused, fmt.Sprintf("%s %s", c.Action, c.ID))
	}
	set.Lists = []list{{"Faults", "bad", faults}, {"Hooks", "", hooks}, {"Once unpaused", "", paused}}
	for _, l := range r.Lists() {
		set.Lists = append(set.Lists, list{l.Title, tones[l.Style], l.Items})
	}
	set.Lists = append(set.Lists, list{"Converted APIs", "", r.Conversions}, list{"Warnings", "warn", r.Warnings})
	set.Lists = filled(set.Lists)
	return set
}

func filled(lists []list) []list {
	return slices.DeleteFunc(lists, func(l list) bool { return len(l.Items) == 0 })
}
