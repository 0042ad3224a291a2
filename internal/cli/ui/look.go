package ui

import (
	"regexp"
	"strings"

	"github.com/platformbundle/operator/internal/report/terminal"
)

// look is how a state is shown: always as an icon and a word, and in a colour besides.
type look struct {
	// State is the API's name for it.
	State string
	// Icon and Tone are classes in ui.css.
	Word, Icon, Tone string
	// rank sorts problems first.
	rank int
}

// looks has the states of bundles, fleets, phases, stages, members, revisions and the view itself.
var looks = rankLooks([]look{
	{State: "Stalled", Icon: "cross", Tone: "bad"},
	{State: "Failed", Icon: "cross", Tone: "bad"},
	{State: "Expired", Icon: "cross", Tone: "bad"},
	{State: "Disconnected", Icon: "offline", Tone: "bad"},
	{State: "Unreachable", Icon: "offline", Tone: "warn"},
	{State: "AwaitingApproval", Word: "Awaiting approval", Icon: "person", Tone: "warn"},
	{State: "Drifted", Icon: "alert", Tone: "warn"},
	{State: "Degraded", Icon: "alert", Tone: "warn"},
	{State: "Problem", Icon: "alert", Tone: "warn"},
	{State: "Unavailable", Icon: "alert", Tone: "warn"},
	{State: "RolledBack", Word: "Rolled back", Icon: "back", Tone: "warn"},
	{State: "Progressing", Icon: "turning", Tone: "busy"},
	{State: "Removing", Icon: "turning", Tone: "busy"},
	{State: "Loading", Icon: "turning", Tone: "busy"},
	{State: "Soaking", Icon: "clock", Tone: "busy"},
	{State: "Suspended", Icon: "pause", Tone: "idle"},
	{State: "Pending", Icon: "dashed", Tone: "idle"},
	{State: "Superseded", Icon: "dashed", Tone: "idle"},
	{State: "Forbidden", Icon: "lock", Tone: "idle"},
	{State: "NotInstalled", Word: "Not installed", Icon: "dashed", Tone: "idle"},
	{State: "NotFound", Word: "Not found", Icon: "dashed", Tone: "idle"},
	{State: "Ready", Icon: "check", Tone: "good"},
	{State: "Succeeded", Icon: "check", Tone: "good"},
	{State: "Valid", Icon: "check", Tone: "good"},
})

func rankLooks(ordered []look) map[string]look {
	byState := map[string]look{}
	for i, l := range ordered {
		if l.rank = i; l.Word == "" {
			l.Word = l.State
		}
		byState[l.State] = l
	}
	return byState
}

// lookOf shows a state of a newer operator under its own name.
func lookOf[S ~string](state S) look {
	l, known := looks[string(state)]
	if !known {
		l = looks["Pending"]
	}
	if !known && state != "" {
		l.State, l.Word = string(state), string(state)
	}
	return l
}

var tones = map[terminal.Style]string{
	terminal.Red: "bad", terminal.Yellow: "warn", terminal.Green: "good", terminal.Cyan: "busy",
}

// notice stands in for a part that cannot be shown.
type notice struct {
	Look look
	Text string
}

func noticeOf(err error) *notice {
	state := "Unavailable"
	if isForbidden(err) {
		state = "Forbidden"
	} else if isAbsent(err) {
		state = "NotInstalled"
	}
	return &notice{Look: lookOf(state), Text: err.Error()}
}

// span is a piece of a message: plain text, code, or the name of an object.
type span struct {
	Text         string
	Code, Object bool
}

var marked = regexp.MustCompile("`[^`]+`|" + `\b[A-Z]\w+ [a-z0-9][-a-z0-9]*/[-.\w]*\w`)

// spansOf splits a message at what it has in backquotes, and at the namespaced objects that it names.
func spansOf(message string) (spans []span) {
	start := 0
	for _, at := range marked.FindAllStringIndex(message, -1) {
		code := message[at[0]] == '`'
		spans = append(spans, span{Text: message[start:at[0]]},
			span{Text: strings.Trim(message[at[0]:at[1]], "`"), Code: code, Object: !code})
		start = at[1]
	}
	return append(spans, span{Text: message[start:]})
}
