package verify

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"slices"
	"strings"
)

const (
	minRSABits = 2048
	maxRSABits = 16384
)

// CosignKeys are the public keys that are trusted to sign artifacts.
type CosignKeys struct{ keys []crypto.PublicKey }

// ParseCosignKeys reads every PEM public key in a Secret's data, under any name. Other entries are passed over, so
// the Secret that cosign generate-key-pair makes will do. A public key that cannot be used is an error.
func ParseCosignKeys(data map[string][]byte) (*CosignKeys, error) {
	trusted := &CosignKeys{}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		before := len(trusted.keys)
		for block, rest := pem.Decode(data[name]); block != nil; block, rest = pem.Decode(rest) {
			if !strings.HasSuffix(block.Type, "PUBLIC KEY") {
				continue
			}
			if key := parsePublicKey(block); key != nil {
				trusted.keys = append(trusted.keys, key)
			}
		}
		// Counting finds the blocks that the decoder skips without a word, too.
		blocks := (bytes.Count(data[name], []byte("PUBLIC KEY-----")) + 1) / 2
		if len(trusted.keys)-before < blocks {
			return nil, failf("key %s holds a public key that is damaged, or is not ECDSA, Ed25519 or RSA of "+
				"%d to %d bits; replace it with what cosign public-key prints", name, minRSABits, maxRSABits)
		}
	}
	if len(trusted.keys) == 0 {
		return nil, failf("the Secret holds no PEM public key; add the signer's cosign.pub to it")
	}
	return trusted, nil
}

// parsePublicKey returns nil for a key that cannot be used.
func parsePublicKey(block *pem.Block) crypto.PublicKey {
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		if key, err = x509.ParsePKCS1PublicKey(block.Bytes); err != nil {
			return nil
		}
	}
	switch key := key.(type) {
	case *ecdsa.PublicKey, ed25519.PublicKey:
		return key
	case *rsa.PublicKey:
		if bits := key.N.BitLen(); bits >= minRSABits && bits <= maxRSABits {
			return key
		}
	}
	return nil
}

// message is what was signed, with the digests that a signer may have used. A signature does not say which: cosign
// takes SHA-256 or the digest that suits the curve, by version and layout.
type message struct {
	text                   []byte
	sha256, sha384, sha512 []byte
}

func newMessage(text []byte) message {
	sum256, sum384, sum512 := sha256.Sum256(text), sha512.Sum384(text), sha512.Sum512(text)
	return message{text: text, sha256: sum256[:], sha384: sum384[:], sha512: sum512[:]}
}

// signed reports whether signature is that of the message by one of the keys.
func (k *CosignKeys) signed(m message, signature []byte) bool {
	return slices.ContainsFunc(k.keys, func(key crypto.PublicKey) bool {
		switch key := key.(type) {
		case *ecdsa.PublicKey:
			bits := key.Params().BitSize
			return ecdsa.VerifyASN1(key, m.sha256, signature) ||
				bits == 384 && ecdsa.VerifyASN1(key, m.sha384, signature) ||
				bits == 521 && ecdsa.VerifyASN1(key, m.sha512, signature)
		case *rsa.PublicKey:
			return rsa.VerifyPKCS1v15(key, crypto.SHA256, m.sha256, signature) == nil ||
				rsa.VerifyPSS(key, crypto.SHA256, m.sha256, signature, nil) == nil
		case ed25519.PublicKey:
			return ed25519.Verify(key, m.text, signature) ||
				ed25519.VerifyWithOptions(key, m.sha512, signature, &ed25519.Options{Hash: crypto.SHA512}) == nil
		}
		return false
	})
}
