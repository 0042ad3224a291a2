// Package verify checks cosign signatures and Helm provenance against public keys or identities. It makes no request:
// the caller fetches the signatures. It fails closed: only a good signature by a given signer, of the given content,
// passes.
//
// A refusal is a Blocked fault, as signing the artifact or correcting the keys fixes it with no change to the bundle.
// The caller adds the artifact's or the Secret's name. No message holds any of a Secret's values.
package verify

import (
	"strconv"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

const (
	// MaxSignatureBytes limits a signature's payload, a bundle and a provenance file.
	MaxSignatureBytes = 1 << 20
	// MaxSignatures is how many signatures of one artifact are worth fetching.
	MaxSignatures = 100
)

func failf(format string, args ...any) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonVerificationFailed, format, args...)
}

// quote makes text from a signature fit for a message.
func quote(text string) string { return strconv.Quote(fault.Clip(text, 100)) }
