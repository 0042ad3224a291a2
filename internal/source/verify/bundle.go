package verify

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
)

const (
	inTotoPayloadType = "application/vnd.in-toto+json"
	// signPredicateType marks what cosign sign makes. Any other statement may as well say that the artifact is unsafe.
	signPredicateType = "https://sigstore.dev/cosign/sign/v1"
)

// bundle is a Sigstore bundle. Its verification material is not read: only the given keys are trusted. In place of
// this file, sigstore-go would link 133 more packages, of 127,000 lines, into the operator and each render worker.
type bundle struct {
	Envelope *envelope `json:"dsseEnvelope"`
	// Message is a signature of the manifest itself. The digest beside it is only a hint.
	Message *struct {
		Signature []byte `json:"signature"`
	} `json:"messageSignature"`
}

// envelope is a DSSE envelope. In a bundle it has exactly one signature.
type envelope struct {
	Payload     []byte `json:"payload"`
	PayloadType string `json:"payloadType"`
	Signatures  []struct {
		Value []byte `json:"sig"`
	} `json:"signatures"`
}

// statement is an in-toto statement.
type statement struct {
	Type          string `json:"_type"`
	PredicateType string `json:"predicateType"`
	Subjects      []struct {
		Digest struct {
			SHA256 string `json:"sha256"`
		} `json:"digest"`
	} `json:"subject"`
}

func (k *CosignKeys) judgeBundle(subject message, data []byte) verdict {
	var b bundle
	err := json.Unmarshal(data, &b)
	switch {
	case err != nil, (b.Envelope == nil) == (b.Message == nil):
		return malformed
	case b.Envelope != nil:
		return k.judgeEnvelope(subject, b.Envelope)
	case k.signed(subject, b.Message.Signature):
		return good
	default:
		return untrusted
	}
}

func (k *CosignKeys) judgeEnvelope(subject message, e *envelope) verdict {
	if len(e.Signatures) != 1 || e.PayloadType != inTotoPayloadType {
		return malformed
	}
	encoded := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
	if !k.signed(newMessage(encoded), e.Signatures[0].Value) {
		return untrusted
	}
	var s statement
	err := json.Unmarshal(e.Payload, &s)
	if err != nil || !strings.HasPrefix(s.Type, "https://in-toto.io/Statement/") {
		return malformed
	}
	if s.PredicateType != signPredicateType {
		return attestation
	}
	for _, named := range s.Subjects {
		if named.Digest.SHA256 == hex.EncodeToString(subject.sha256) {
			return good
		}
	}
	return otherArtifact
}
