package signing

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore-go/pkg/tlog"
)

// Sigstore is a private one, made of sigstore-go's virtual CA, log and timestamp authority.
type Sigstore struct {
	virtual *ca.VirtualSigstore
	// The virtual Sigstore's own CA issues no certificate that has expired.
	authority *root.FulcioCertificateAuthority
	key       *ecdsa.PrivateKey
}

// Services selects those that a trusted root lists, or that a signer uses.
type Services struct{ Log, Timestamps, CertificateLog bool }

// NewSigstore makes one with keys of its own.
func NewSigstore() *Sigstore {
	top, topKey, err := ca.GenerateRootCa()
	check(err)
	intermediate, key, err := ca.GenerateFulcioIntermediate(top, topKey)
	check(err)
	return &Sigstore{virtual: must(ca.NewVirtualSigstore()), key: key, authority: &root.FulcioCertificateAuthority{
		Root: top, Intermediates: []*x509.Certificate{intermediate}, ValidityPeriodStart: top.NotBefore,
	}}
}

// WithAnotherCA returns a Sigstore that shares only the log and the timestamp authority.
func (s *Sigstore) WithAnotherCA() *Sigstore {
	other := NewSigstore()
	other.virtual = s.virtual
	return other
}

// Root returns the content of trusted_root.json.
func (s *Sigstore) Root(listed Services) []byte {
	logs := func(wanted bool, all map[string]*root.TransparencyLog) map[string]*root.TransparencyLog {
		if !wanted {
			return nil
		}
		for id, log := range all {
			log.ID = must(hex.DecodeString(id)) // The virtual Sigstore leaves it in hexadecimal.
		}
		return all
	}
	var authorities []root.TimestampingAuthority
	if listed.Timestamps {
		authorities = s.virtual.TimestampingAuthorities()
	}
	return must(must(root.NewTrustedRoot(root.TrustedRootMediaType01, []root.CertificateAuthority{s.authority},
		logs(listed.CertificateLog, s.virtual.CTLogs()), authorities, logs(listed.Log, s.virtual.RekorLogs()),
	)).MarshalJSON())
}

// Keyless signs with a certificate that is valid for ten minutes.
type Keyless struct {
	Services
	// At is when the log says that it signed. A timestamp always gives the present.
	At time.Time

	sigstore    *Sigstore
	key         *CosignKey
	certificate *x509.Certificate
}

// Signer returns one that uses the log, and whose certificate was issued some time ago. It signs in the certificate's
// last minute, or now. The CA is two minutes old.
func (s *Sigstore) Signer(issuer, subject string, age time.Duration) *Keyless {
	key, issued := NewCosignKey(ECDSA), time.Now().Add(-age)
	leaf := must(ca.GenerateLeafCert(subject, issuer, issued, key.signer, s.authority.Intermediates[0], s.key))
	return &Keyless{
		Services: Services{Log: true}, At: issued.Add(min(age, 9*time.Minute+30*time.Second)),
		sigstore: s, key: key, certificate: leaf,
	}
}

// Simple is as that of CosignKey.
func (k *Keyless) Simple(digest string) Layer {
	layer := k.key.Simple(digest)
	signature := layer.Annotations["dev.cosignproject.cosign/signature"]
	layer.Annotations["dev.sigstore.cosign/certificate"] = string(k.pem())
	if k.Log {
		entry, promise := k.record(fmt.Appendf(nil, `{"apiVersion":"0.0.1","kind":"hashedrekord","spec":{"data":`+
			`{"hash":{"algorithm":"sha256","value":"%x"}},"signature":{"content":%q,"publicKey":{"content":%q}}}}`,
			sha256.Sum256(layer.Data), signature, encode(k.pem())))
		layer.Annotations["dev.sigstore.cosign/bundle"] = fmt.Sprintf(`{"SignedEntryTimestamp":%q,"Payload":%s}`,
			promise, must(json.Marshal(entry)))
	}
	if k.Timestamps {
		layer.Annotations["dev.sigstore.cosign/rfc3161timestamp"] = fmt.Sprintf(`{"SignedRFC3161Timestamp":%q}`,
			k.timestamp(signature))
	}
	return layer
}

// Bundle is as that of CosignKey.
func (k *Keyless) Bundle(digest string) Layer {
	envelope, signature, statement := k.key.envelope(digest, signPredicateType)
	material := fmt.Sprintf(`"certificate":{"rawBytes":%q}`, encode(k.certificate.Raw))
	if k.Log {
		body := fmt.Appendf(nil, `{"apiVersion":"0.0.1","kind":"dsse","spec":{`+
			`"envelopeHash":{"algorithm":"sha256","value":"%x"},"payloadHash":{"algorithm":"sha256","value":"%x"},`+
			`"signatures":[{"signature":%q,"verifier":%q}]}}`,
			sha256.Sum256([]byte(envelope)), sha256.Sum256(statement), signature, encode(k.pem()))
		entry, promise := k.record(body)
		proof := must(k.sigstore.virtual.GetInclusionProof(body))
		material += fmt.Sprintf(`,"tlogEntries":[{"logId":{"keyId":%q},`+
			`"kindVersion":{"kind":"dsse","version":"0.0.1"},`+
			`"integratedTime":"%d","inclusionPromise":{"signedEntryTimestamp":%q},"canonicalizedBody":%q,`+
			`"inclusionProof":{"rootHash":%q,"treeSize":"1","checkpoint":{"envelope":%s}}}]`,
			encode(must(hex.DecodeString(entry.LogID))), entry.IntegratedTime, promise, encode(body),
			encode(must(hex.DecodeString(*proof.RootHash))), must(json.Marshal(proof.Checkpoint)))
	}
	if k.Timestamps {
		material += fmt.Sprintf(`,"timestampVerificationData":{"rfc3161Timestamps":[{"signedTimestamp":%q}]}`,
			k.timestamp(signature))
	}
	return Layer{MediaType: bundleMediaType, Data: fmt.Appendf(nil,
		`{"mediaType":%q,"verificationMaterial":{%s},"dsseEnvelope":%s}`, bundleMediaType, material, envelope)}
}

// record has the log promise to include an entry.
func (k *Keyless) record(body []byte) (entry tlog.RekorPayload, promise string) {
	log := k.sigstore.virtual
	entry = tlog.RekorPayload{Body: encode(body), IntegratedTime: k.At.Unix(), LogID: must(log.RekorLogID())}
	return entry, encode(must(log.RekorSignPayload(entry)))
}

func (k *Keyless) timestamp(signature string) string {
	return encode(must(k.sigstore.virtual.TimestampResponse(must(base64.StdEncoding.DecodeString(signature)))))
}

func (k *Keyless) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.certificate.Raw})
}

func encode(data []byte) string { return base64.StdEncoding.EncodeToString(data) }
