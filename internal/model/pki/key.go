// Package pki makes and judges keys and certificates, and steps a root through its rotation. It is pure: it reads no
// cluster and no clock.
package pki

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
)

// Algorithm is a kind of key.
type Algorithm string

// The algorithms, named as in a bundle and in cert-manager.
const (
	ECDSA   Algorithm = "ECDSA"
	RSA     Algorithm = "RSA"
	Ed25519 Algorithm = "Ed25519"
)

// KeySpec describes a private key. It is part of the stored format.
type KeySpec struct {
	Algorithm Algorithm `json:"algorithm,omitempty"`
	// Size is in bits. Zero means 256 for ECDSA and 2048 for RSA.
	Size int `json:"size,omitempty"`
	// PKCS8 asks for that encoding. The default, PKCS #1 or SEC 1, is read by more programs.
	PKCS8 bool `json:"pkcs8,omitempty"`
}

// KeyFor returns the key that the operator makes when only an algorithm is given.
func KeyFor(algorithm Algorithm, ca bool) KeySpec {
	if algorithm == RSA && ca {
		return KeySpec{Algorithm: RSA, Size: 3072} // 2048 bits are not thought safe for the ten years of a root.
	}
	return KeySpec{Algorithm: algorithm}
}

var curves = map[int]elliptic.Curve{256: elliptic.P256(), 384: elliptic.P384(), 521: elliptic.P521()}

func (k KeySpec) bits() int {
	switch k.Algorithm {
	case RSA:
		return cmp.Or(k.Size, 2048)
	case ECDSA:
		return cmp.Or(k.Size, 256)
	default:
		return 0
	}
}

// Validate refuses a key that cannot be made.
func (k KeySpec) Validate() error {
	if k.Algorithm == Ed25519 || k.Algorithm == ECDSA && curves[k.bits()] != nil ||
		k.Algorithm == RSA && k.bits() >= 2048 && k.bits() <= 8192 {
		return nil
	}
	return fmt.Errorf(
		"there is no %s key of size %d: use RSA from 2048 to 8192, ECDSA with 256, 384 or 521, or Ed25519",
		k.Algorithm, k.Size)
}

func (k KeySpec) generate() (crypto.Signer, error) {
	if err := k.Validate(); err != nil {
		return nil, err
	}
	switch k.Algorithm {
	case RSA:
		return rsa.GenerateKey(rand.Reader, k.bits())
	case ECDSA:
		return ecdsa.GenerateKey(curves[k.bits()], rand.Reader)
	default:
		_, key, err := ed25519.GenerateKey(rand.Reader)
		return key, err
	}
}

func (k KeySpec) describes(key crypto.PublicKey) bool {
	switch key := key.(type) {
	case *rsa.PublicKey:
		return k.Algorithm == RSA && key.N.BitLen() == k.bits()
	case *ecdsa.PublicKey:
		return k.Algorithm == ECDSA && key.Params().BitSize == k.bits()
	}
	return k.Algorithm == Ed25519
}

const pkcs8Type = "PRIVATE KEY"

func encodeKey(key crypto.Signer, pkcs8 bool) ([]byte, error) {
	block := &pem.Block{Type: pkcs8Type}
	var err error
	if rsaKey, ok := key.(*rsa.PrivateKey); ok && !pkcs8 {
		block.Type, block.Bytes = "RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey)
	} else if ecKey, ok := key.(*ecdsa.PrivateKey); ok && !pkcs8 {
		block.Type = "EC PRIVATE KEY"
		block.Bytes, err = x509.MarshalECPrivateKey(ecKey)
	} else {
		block.Bytes, err = x509.MarshalPKCS8PrivateKey(key)
	}
	return pem.EncodeToMemory(block), err
}
