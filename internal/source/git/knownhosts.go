package git

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"net"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// knownHost is what a known_hosts text says of one host. The library's own reader takes only files.
type knownHost struct {
	// name is host, or [host]:port for a port other than 22.
	name                       string
	keys, authorities, revoked []ssh.PublicKey
}

// findKnownHost skips the lines that it cannot read, as OpenSSH does.
func findKnownHost(text []byte, host, port string) (*knownHost, error) {
	known := &knownHost{name: strings.ToLower(host)}
	if port != "22" {
		known.name = "[" + known.name + "]:" + port
	}
	for line := range bytes.Lines(text) {
		// The library refuses a line whose comment has several words.
		fields, wanted := bytes.Fields(line), 3
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte("@")) {
			wanted++
		}
		bare := bytes.Join(fields[:min(wanted, len(fields))], []byte(" "))
		marker, patterns, key, _, _, err := ssh.ParseKnownHosts(bare)
		if err != nil || !matchesHost(patterns, known.name) {
			continue
		}
		switch marker {
		case "":
			known.keys = append(known.keys, key)
		case "cert-authority":
			known.authorities = append(known.authorities, key)
		case "revoked":
			known.revoked = append(known.revoked, key)
		}
	}
	if len(known.keys)+len(known.authorities) == 0 {
		return nil, blockedf("unknown host key: known_hosts in the Secret has no entry for %s; "+
			"check what ssh-keyscan -p %s %s prints, and add it", known.name, port, host)
	}
	return known, nil
}

func matchesHost(patterns []string, name string) bool {
	matched := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matchesPattern(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// onlyWildcards leaves * and ? as the only characters that mean something to path.Match.
var onlyWildcards = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`)

func matchesPattern(pattern, name string) bool {
	if hashed, ok := strings.CutPrefix(pattern, "|1|"); ok {
		encodedSalt, sum, _ := strings.Cut(hashed, "|")
		salt, err := base64.StdEncoding.DecodeString(encodedSalt)
		mac := hmac.New(sha1.New, salt)
		mac.Write([]byte(name))
		return err == nil && sum == base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	if host, ok := strings.CutSuffix(pattern, "]:22"); ok {
		pattern = strings.TrimPrefix(host, "[")
	}
	matched, _ := path.Match(onlyWildcards.Replace(strings.ToLower(pattern)), name)
	return matched
}

// algorithms are those of the known keys. Asked for any, a server may present a key of a type that is not listed.
func (k *knownHost) algorithms() []string {
	var algorithms []string
	for _, key := range k.keys {
		if key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			algorithms = append(algorithms, key.Type())
		}
	}
	if len(k.authorities) > 0 {
		algorithms = append(algorithms, ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01,
			ssh.CertAlgoECDSA521v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01)
	}
	return algorithms
}

// check is an ssh.HostKeyCallback.
func (k *knownHost) check(endpoint string, remote net.Addr, key ssh.PublicKey) error {
	trusted, revoked := hasKey(k.keys, key), hasKey(k.revoked, key)
	if certificate, ok := key.(*ssh.Certificate); ok {
		checker := ssh.CertChecker{
			IsHostAuthority: func(authority ssh.PublicKey, _ string) bool { return hasKey(k.authorities, authority) },
		}
		trusted = checker.CheckHostKey(endpoint, remote, key) == nil
		key = certificate.Key
		revoked = revoked || hasKey(k.revoked, key) || hasKey(k.revoked, certificate.SignatureKey)
	}
	switch {
	case revoked:
		return blockedf("the server's host key %s is revoked in known_hosts; give the server a new key",
			ssh.FingerprintSHA256(key))
	case !trusted:
		return blockedf("unknown host key: the server presents %s, which known_hosts does not trust for %s; "+
			"it may be an impostor, so update known_hosts only if the server's owner confirms that key",
			ssh.FingerprintSHA256(key), k.name)
	}
	return nil
}

func hasKey(keys []ssh.PublicKey, key ssh.PublicKey) bool {
	return slices.ContainsFunc(keys, func(k ssh.PublicKey) bool { return bytes.Equal(k.Marshal(), key.Marshal()) })
}
