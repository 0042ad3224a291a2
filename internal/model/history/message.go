package history

import "strings"

// MaxMessage is the bound of a revision's message in the CRD.
const MaxMessage = 1024

// Explain says why the open revision has not succeeded. It keeps the start of a long message, where the cause is.
func (r Ring) Explain(message string) {
	const more = " ..."
	if len(message) > MaxMessage {
		message = strings.ToValidUTF8(message[:MaxMessage-len(more)], "") + more
	}
	if open := r.Open(); open != nil {
		open.Message = message
	}
}
