package fault

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Join returns one fault that reports all of faults, the worst first, or nil if there are none.
func Join(faults []*Fault) *Fault {
	const shown, each, unabridged = 10, 768, 6000
	if len(faults) == 0 {
		return nil
	}
	faults = slices.Clone(faults)
	slices.SortStableFunc(faults, func(a, b *Fault) int { return cmp.Compare(b.Class, a.Class) })
	messages := make([]string, len(faults))
	for i, f := range faults {
		messages[i] = Clip(f.Message, each)
		if f.unabridged {
			messages[i] = Clip(f.Message, unabridged)
		}
	}
	return &Fault{Class: faults[0].Class, Reason: faults[0].Reason, Message: Few(messages, shown, "; ")}
}

// Few joins the first n items and counts the rest.
func Few(items []string, n int, separator string) string {
	if len(items) <= n {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:n], separator), separator, len(items)-n)
}

// Clip shortens text to at most limit bytes. It cuts the middle, since the place comes first and the remedy last.
func Clip(text string, limit int) string {
	const gap = " ... "
	if len(text) <= limit {
		return text
	}
	head := (limit - len(gap)) / 2
	tail := limit - len(gap) - head
	return strings.ToValidUTF8(text[:head]+gap+text[len(text)-tail:], "")
}

var localEndpoint = regexp.MustCompile(`[0-9a-fA-F.:\[\]]+:\d+->`)

// Steady removes from a network error the local port, which differs on each attempt and would cost a status write.
func Steady(message string) string { return localEndpoint.ReplaceAllString(message, "") }

// Unabridged marks a fault whose message is a list that is of use only whole, so that Join gives it more room.
func (f *Fault) Unabridged() *Fault {
	f.unabridged = true
	return f
}
