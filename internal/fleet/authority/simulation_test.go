package authority

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/pki"
)

// TestNoMemberEverDistrustsAnother moves the parts of a world in a seeded order, from each kind of beginning.
func TestNoMemberEverDistrustsAnother(t *testing.T) {
	for _, beginning := range []string{"new", "user's CA", "shared CA", "own roots"} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(beginning, seed), func(t *testing.T) {
				t.Parallel()
				simulate(t, beginning, rand.New(rand.NewPCG(seed, 15)))
			})
		}
	}
}

func begin(t *testing.T, beginning string) *world {
	w := newWorld(t)
	var own *pki.Signer
	for _, name := range []string{"a", "b", "c"} {
		if beginning == "own roots" || beginning == "shared CA" && own == nil {
			own = w.newCA(name)
		}
		w.add(name, own)
	}
	if beginning == "user's CA" {
		w.useCA(w.newCA("company"))
	}
	return w
}

func simulate(t *testing.T, beginning string, random *rand.Rand) {
	w := begin(t, beginning)
	// Where the fleet's root came first, all trust all. Elsewhere, no trust that there was is ever lost.
	fromTheStart := beginning == "new" || beginning == "user's CA"
	trusted, roots := map[[2]*site]bool{}, map[string]bool{}
	for step := range 1000 {
		s := w.sites[random.IntN(len(w.sites))]
		switch n := random.IntN(200); {
		case n < 45:
			w.deliver(s)
		case n < 100:
			w.operate(s)
		case n < 130:
			s.handed = s.roots
		case n < 160:
			w.now = w.now.Add(overlap / 2)
			w.decide()
		case n < 163:
			s.Sight = Unreachable
		case n < 185:
			s.Sight = Live
		case n < 190:
			reload(w, &w.state)
			reload(w, &s.ca)
		case n < 193:
			s.own = nil // A revision has dropped the secretRef.
		case n < 195 && len(w.sites) < 5:
			w.add(fmt.Sprint("joiner", step), nil)
		case n < 198 && w.state.CA != nil && (w.userCA == nil || w.state.Rotation == stable):
			if w.request(fmt.Sprint(step)); w.userCA != nil {
				w.useCA(w.newCA(fmt.Sprint(step)))
				w.decide()
			}
		}
		for _, a := range w.sites {
			for _, b := range w.sites {
				if a.pair == nil || b.pair == nil {
					continue
				}
				if key := [2]*site{a, b}; a.trusts(b) {
					trusted[key], roots[string(b.root.Raw)] = true, true
				} else if trusted[key] || fromTheStart || a == b {
					t.Fatalf("at step %d, in %+v, %s does not trust %s", step, w.state.Terms, a.Name, b.Name)
				}
			}
		}
	}
	w.Expect(len(roots)).To(BeNumerically(">", 1), "the roots that have signed")
	for _, s := range w.sites {
		s.Sight = Live
	}
	for range 6 {
		w.wait()
	}
	w.Expect(w.outcome.Status.Stage).To(Equal(stable))
	for _, s := range w.sites {
		w.Expect(s.handed).To(Equal(w.state.CA.Active.Roots), s.Name)
		w.Expect(s.pair.Chain[1].NotAfter).To(BeTemporally(">", w.now.Add(time.Hour)), s.Name)
	}
}
