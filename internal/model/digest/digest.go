// Package digest hashes values for comparison. Digests are stored, so the method may never change.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Of returns "sha256:<hex>" of a sequence of parts. Where one part ends and the next begins counts.
func Of(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		h.Write([]byte(part))
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

// Short returns the first 128 bits of the SHA-256 of data, for digests that are kept per object or used in names.
func Short(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
