package release

import (
	"strings"

	"github.com/platformbundle/operator/internal/model/digest"
)

// withoutSecrets marks a digest into which no value from a Secret has gone.
const withoutSecrets = "spec:"

// PublicInput stands for Input in a status, with which anyone could test guesses at a value from a Secret.
func (p *Provenance) PublicInput() string {
	if !p.ReadsSecrets || p.Input == "" {
		return p.Input
	}
	return withoutSecrets + digest.Of(p.Content, p.Spec, p.ReadAt)
}

// HasInput reports whether a render has an input, which may have been read back from a status.
func (p *Provenance) HasInput(input string) bool { return input == p.Input || input == p.PublicInput() }

// FromStatus reports whether Input is sure to be a PublicInput.
func (i Install) FromStatus() bool { return strings.HasPrefix(i.Input, withoutSecrets) }
