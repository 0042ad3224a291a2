package verify

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"strings"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	common "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	rekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"google.golang.org/protobuf/encoding/protojson"
)

// signPredicateType marks what cosign sign makes. Any other statement may as well say that the artifact is unsafe.
const signPredicateType = "https://sigstore.dev/cosign/sign/v1"

// A keyless signature in the simple layout keeps the rest of a bundle in these annotations.
const (
	certificateAnnotation = "dev.sigstore.cosign/certificate"
	logEntryAnnotation    = "dev.sigstore.cosign/bundle"
	timestampAnnotation   = "dev.sigstore.cosign/rfc3161timestamp"
)

// claim is a signature in either layout, with what it says once it is known who made it.
type claim struct {
	bundle *protobundle.Bundle
	// message is what was signed, or nil if the bundle holds that itself.
	message []byte
	says    verdict
}

// readBundle reads the layout of cosign 3.
func readBundle(data, manifest []byte) (c claim, ok bool) {
	c.bundle = &protobundle.Bundle{}
	if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, c.bundle) != nil {
		return claim{}, false
	}
	if c.bundle.GetMessageSignature() != nil {
		c.message, c.says = manifest, good
		return c, true
	}
	envelope, err := (&bundle.Bundle{Bundle: c.bundle}).Envelope()
	if err != nil || len(envelope.Signatures) != 1 {
		return claim{}, false
	}
	statement, err := envelope.Statement()
	if err != nil || !strings.HasPrefix(statement.GetType(), "https://in-toto.io/Statement/") {
		return claim{}, false
	}
	if statement.GetPredicateType() != signPredicateType {
		c.says = attestation
		return c, true
	}
	c.says = otherArtifact
	wanted := digestOf(manifest)
	for _, subject := range statement.GetSubject() {
		if "sha256:"+subject.GetDigest()["sha256"] == wanted {
			c.says = good
		}
	}
	return c, true
}

// readSimple reads the layout of cosign 2, as a bundle of the first version.
func readSimple(signature Signature, manifest []byte) (c claim, ok bool) {
	// The repository's name in the payload is not compared, so that a mirror's copy passes. Nor does cosign compare it.
	var payload struct {
		Critical struct {
			Type  string `json:"type"`
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			} `json:"image"`
		} `json:"critical"`
	}
	raw, err := base64.StdEncoding.DecodeString(signature.Annotations[SignatureAnnotation])
	err = errors.Join(err, json.Unmarshal(signature.Data, &payload))
	if err != nil || len(raw) == 0 || payload.Critical.Type != "cosign container image signature" {
		return claim{}, false
	}
	sum := sha256.Sum256(signature.Data)
	c = claim{message: signature.Data, says: otherArtifact, bundle: &protobundle.Bundle{
		MediaType:            bundlePrefix + "+json;version=0.1",
		VerificationMaterial: materialOf(signature.Annotations),
		Content: &protobundle.Bundle_MessageSignature{MessageSignature: &common.MessageSignature{
			MessageDigest: &common.HashOutput{Algorithm: common.HashAlgorithm_SHA2_256, Digest: sum[:]},
			Signature:     raw,
		}},
	}}
	if payload.Critical.Image.Digest == digestOf(manifest) {
		c.says = good
	}
	return c, true
}

// materialOf leaves out what it cannot read. A key needs none of it, and a certificate fails without it.
func materialOf(annotations map[string]string) *protobundle.VerificationMaterial {
	material := &protobundle.VerificationMaterial{}
	if block, _ := pem.Decode([]byte(annotations[certificateAnnotation])); block != nil {
		material.Content = &protobundle.VerificationMaterial_Certificate{
			Certificate: &common.X509Certificate{RawBytes: block.Bytes},
		}
	}
	if entry, err := readLogEntry(annotations[logEntryAnnotation]); err == nil {
		material.TlogEntries = []*rekor.TransparencyLogEntry{entry}
	}
	var timestamp struct{ SignedRFC3161Timestamp []byte }
	if json.Unmarshal([]byte(annotations[timestampAnnotation]), &timestamp) == nil {
		material.TimestampVerificationData = &protobundle.TimestampVerificationData{
			Rfc3161Timestamps: []*common.RFC3161SignedTimestamp{{SignedTimestamp: timestamp.SignedRFC3161Timestamp}},
		}
	}
	return material
}

func readLogEntry(annotation string) (*rekor.TransparencyLogEntry, error) {
	var entry struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex int64
			LogID                    string
		}
	}
	if err := json.Unmarshal([]byte(annotation), &entry); err != nil {
		return nil, err
	}
	logID, err := hex.DecodeString(entry.Payload.LogID)
	return &rekor.TransparencyLogEntry{
		LogId: &common.LogId{KeyId: logID}, LogIndex: entry.Payload.LogIndex,
		KindVersion:       &rekor.KindVersion{Kind: "hashedrekord", Version: "0.0.1"},
		IntegratedTime:    entry.Payload.IntegratedTime,
		InclusionPromise:  &rekor.InclusionPromise{SignedEntryTimestamp: entry.SignedEntryTimestamp},
		CanonicalizedBody: entry.Payload.Body,
	}, err
}
