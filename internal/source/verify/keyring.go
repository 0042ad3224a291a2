package verify

import (
	"bytes"
	"maps"
	"slices"

	"github.com/ProtonMail/go-crypto/openpgp"
)

const armorStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

// Keyring holds the OpenPGP keys that are trusted to sign charts.
type Keyring struct{ entities openpgp.EntityList }

// ParseKeyring reads every keyring in a Secret's data, binary or armored, under any name. Entries that are no keyring
// are passed over. A keyring that cannot be used is an error.
func ParseKeyring(data map[string][]byte) (*Keyring, error) {
	keyring := &Keyring{}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		value := data[name]
		if len(value) >= 12 && string(value[8:12]) == "KBXf" {
			return nil, failf("key %s is a GnuPG keybox; replace it with what gpg --export prints", name)
		}
		entities, err := readEntities(value)
		if err != nil {
			return nil, failf("key %s holds an OpenPGP keyring that cannot be read; "+
				"replace it with what gpg --export prints",
				name)
		}
		keyring.entities = append(keyring.entities, entities...)
	}
	if len(keyring.entities) == 0 {
		return nil, failf("the Secret holds no OpenPGP public key; add what gpg --export prints for the chart's signer")
	}
	return keyring, nil
}

func readEntities(value []byte) (openpgp.EntityList, error) {
	if startsWithPublicKey(value) {
		return openpgp.ReadKeyRing(bytes.NewReader(value))
	}
	// A project's KEYS file has many blocks with text between them, and the library reads only the first.
	var all openpgp.EntityList
	for _, block := range bytes.Split(value, []byte(armorStart))[1:] {
		entities, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(append([]byte(armorStart), block...)))
		if err != nil {
			return nil, err
		}
		all = append(all, entities...)
	}
	return all, nil
}

// startsWithPublicKey looks for the tag of a public key packet, in the old form or the new.
func startsWithPublicKey(value []byte) bool {
	return len(value) > 0 && (value[0]&0xfc == 0x98 || value[0] == 0xc6)
}
