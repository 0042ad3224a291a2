package pki

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const day = 24 * time.Hour

var (
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	// server and ownRoot are backdated by five minutes.
	server  = Profile{CommonName: "web", Hosts: []string{"web.ns.svc"}, Server: true, Duration: 90 * day, Key: KeySpec{Algorithm: ECDSA}}
	ownRoot = Policy{Name: "mesh", Duration: 900 * day, Overlap: 2 * day, Algorithm: ECDSA}
)

func onDay(n int) time.Time { return epoch.Add(time.Duration(n) * day) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func changed[T Profile | Policy](value T, change func(*T)) T {
	change(&value)
	return value
}

func names(certificates Certificates) []string {
	var common []string
	for _, certificate := range certificates {
		common = append(common, certificate.Subject.CommonName)
	}
	return common
}

// userCA makes a CA as a user's own tools would. It is self-signed if parent is nil.
func userCA(name string, parent *Pair, changes ...func(*x509.Certificate)) *Pair {
	template := must(Profile{CommonName: name, CA: true, Duration: 900 * day}.template(epoch))
	for _, change := range changes {
		change(template)
	}
	key := must(KeySpec{Algorithm: ECDSA}.generate())
	if parent == nil {
		parent = &Pair{Chain: Certificates{template}, private: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, parent.Chain[0], key.Public(), parent.private))
	return &Pair{Chain: Certificates{must(x509.ParseCertificate(der))}, KeyPEM: must(encodeKey(key, false)), private: key}
}

func pemOf(pairs ...*Pair) []byte {
	var text []byte
	for _, pair := range pairs {
		text = append(text, pair.Chain.PEM()...)
	}
	return text
}

// tlsSecret holds the key of the chain's first certificate.
func tlsSecret(roots []byte, chain ...*Pair) map[string][]byte {
	return map[string][]byte{"tls.crt": pemOf(chain...), "tls.key": chain[0].KeyPEM, "ca.crt": roots}
}

// signedBy is the policy of a bundle whose CA is the chain's first certificate.
func signedBy(chain ...*Pair) Policy {
	return changed(ownRoot, func(p *Policy) { p.External, p.CA = true, must(ParseSigner(tlsSecret(nil, chain...), epoch)) })
}

func requesting(policy Policy, token string) Policy {
	policy.Token = token
	return policy
}

// restarted returns an authority as it comes back from the store.
func restarted(a *Authority) *Authority {
	var stored Authority
	if err := json.Unmarshal(must(json.Marshal(a)), &stored); err != nil {
		panic(err)
	}
	return &stored
}

// rig is an authority and one certificate, both made at the epoch.
type rig struct {
	*WithT
	*Authority
	pair *Pair
}

func newRig(t *testing.T, policy Policy) *rig {
	a := must(New(policy, epoch))
	return &rig{WithT: NewWithT(t), Authority: a, pair: must(a.Issue(server, epoch))}
}

func (r *rig) follow(policy Policy, now time.Time) {
	r.Expect(r.Follow(policy, false, now)).To(Succeed())
}

func (r *rig) expectStage(stage string, published ...string) {
	r.ExpectWithOffset(1, r.Stage).To(BeEquivalentTo(stage))
	r.ExpectWithOffset(1, names(r.Published())).To(ConsistOf(published))
	r.ExpectWithOffset(1, r.Whole()).To(BeTrue())
}
