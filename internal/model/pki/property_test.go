package pki

import (
	"encoding/pem"
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

// world is an authority, its one certificate, and the roots that its clients hold.
type world struct {
	*Authority
	policy  Policy
	profile Profile
	pair    *Pair
	clients Certificates
	now     time.Time
}

// publish gives the clients the roots, and moves the rotation on as far as that allows.
func (w *world) publish() {
	w.clients = w.Published()
	switch {
	case w.Stage == stable, w.Stage == switching && !w.Signed(w.pair):
	case w.Since.IsZero():
		w.Since = w.now
	case w.now.Before(w.StageEnds(w.policy.Overlap)):
	case w.Stage == trusting:
		w.Switch(w.pair.Chain[0].NotAfter)
	default:
		w.Settle()
	}
}

func worldEvents() map[string]func(*world) {
	root := userCA("root", nil)
	use := func(p Policy) func(*world) {
		return func(w *world) { w.policy.External, w.policy.CA = p.External, p.CA }
	}
	return map[string]func(*world){
		"publish":        (*world).publish,
		"publish, wait":  func(w *world) { w.publish(); w.now = w.now.Add(3 * day) },
		"finish a stage": func(w *world) { w.publish(); w.now = w.now.Add(3 * day); w.publish() },
		"two months":     func(w *world) { w.now = w.now.Add(61 * day) },
		"a year":         func(w *world) { w.now = w.now.Add(365 * day) },
		"request":        func(w *world) { w.policy.Token += "+" },
		"restart":        func(w *world) { w.Authority = restarted(w.Authority) },
		"lose the key":   func(w *world) { w.Authority = Recovered(w.Published(), w.Token) },
		"new encoding":   func(w *world) { w.profile.Key.PKCS8 = !w.profile.Key.PKCS8 },
		"new use":        func(w *world) { w.profile.Client = !w.profile.Client },
		"own root":       use(ownRoot),
		"user's root":    use(signedBy(root)),
		"intermediate":   use(signedBy(userCA("ca", root), root)),
		"another root":   use(signedBy(userCA("other", nil))),
		"unusable CA":    use(Policy{External: true}),
	}
}

func TestOnlyAnUrgentReissueMayUseAnUnpublishedRoot(t *testing.T) {
	g, events := NewWithT(t), worldEvents()
	urgent := []string{"is not from this CA", "has expired", "has other names or uses"}
	histories := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(events))), 25, 25)
	met := map[string]bool{}
	for seed := range 150 {
		r, history := newRig(t, ownRoot), histories.Example(seed)
		w := &world{Authority: r.Authority, policy: ownRoot, profile: server, pair: r.pair, clients: r.Published(), now: epoch}
		for i, event := range history {
			events[event](w)
			g.Expect(w.Follow(w.policy, seed%2 == 0, w.now)).To(Succeed())
			g.Expect(w.Whole()).To(BeTrue(), "after %q", history[:i+1])
			fault := w.Fault(w.pair, w.profile, w.now)
			if fault == "" {
				continue
			}
			w.pair, met[fault] = must(w.Issue(w.profile, w.now)), true
			g.Expect(slices.Contains(urgent, fault) || w.pair.Chain.Under(w.clients)).To(
				BeTrue(), "%s, after %q", fault, history[:i+1])
			g.Expect(w.Fault(w.pair, w.profile, w.now)).To(BeEmpty(), "a new certificate, after %q", history[:i+1])
		}
	}
	g.Expect(slices.Collect(maps.Keys(met))).To(
		ContainElements("is from the old signer", "is due for renewal", "has another kind of key"))
}

func TestParsersSurviveDamage(t *testing.T) {
	root := userCA("root", nil)
	ca := userCA("ca", root)
	whole := map[string][]byte{
		"tls.crt": pemOf(ca, root), "tls.key": ca.KeyPEM, "ca.crt": pemOf(root),
		"ca-cert.pem": pemOf(ca), "ca-key.pem": ca.KeyPEM, "root-cert.pem": pemOf(root), "cert-chain.pem": pemOf(ca, root),
	}
	keys := rapid.SampledFrom(slices.Sorted(maps.Keys(whole)))
	secrets := rapid.Custom(func(t *rapid.T) map[string][]byte {
		data := maps.Clone(whole)
		for _, key := range rapid.SliceOfN(keys, 1, 4).Draw(t, "damaged") {
			block, rest := pem.Decode(whole[key])
			block.Bytes[rapid.IntRange(0, 999).Draw(t, "at")%len(block.Bytes)] ^= rapid.ByteMin(1).Draw(t, "bits")
			data[key] = rapid.SampledFrom([][]byte{
				nil, whole[key][:len(whole[key])/2], whole[keys.Draw(t, "other")], append(pem.EncodeToMemory(block), rest...),
			}).Draw(t, "value")
		}
		return data
	})
	g, accepted := NewWithT(t), map[bool]int{}
	for seed := range 500 {
		data := secrets.Example(seed)
		g.Expect(func() {
			if pair := LayoutOf(data).Read(data); pair != nil {
				IstioLayout.Write(pair, root.Chain)
			}
			_ = new(Certificates).UnmarshalText(data["ca.crt"])
			_, err := ParseSigner(data, epoch)
			accepted[err == nil]++
		}).NotTo(Panic(), "seed %d", seed)
	}
	g.Expect(accepted).To(HaveLen(2), "the examples reach both outcomes")
}
