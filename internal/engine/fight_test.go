package engine

import (
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/drift"
)

var fightBegins = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// undoEvery has a writer change the field back at a steady pace. It returns the seconds at which the field is repaired,
// and those at which a repair is announced.
func (f *fight) undoEvery(pace, from, until int) (repairs, announced []int) {
	for second := from; second < until; second += pace {
		if now := fightBegins.Add(time.Duration(second) * time.Second); !now.Before(f.restUntil) {
			if repairs = append(repairs, second); f.repaired(now) {
				announced = append(announced, second)
			}
		}
	}
	return repairs, announced
}

func TestAFightSlowsDownAndEnds(t *testing.T) {
	g, f := NewWithT(t), &fight{}
	repairs, announced := f.undoEvery(1, 0, 1100)
	g.Expect(repairs).To(Equal([]int{0, 1, 2, 3, 4, 5, 65, 185, 425, 725, 1025}))
	g.Expect(announced).To(Equal([]int{0}))
	g.Expect(f.lastRepair()).To(Equal(fightBegins.Add(1025 * time.Second)))

	repairs, announced = f.undoEvery(1, 2000, 2010)
	g.Expect(repairs).To(Equal([]int{2000, 2001, 2002, 2003, 2004, 2005}), "once a repair has lasted, the count starts again")
	g.Expect(announced).To(Equal([]int{2000}))
}

func TestOccasionalChangesAreNoFight(t *testing.T) {
	g := NewWithT(t)
	repairs, announced := new(fight).undoEvery(20, 0, 170)
	g.Expect(repairs).To(Equal([]int{0, 20, 40, 60, 80, 100, 120, 140, 160}))
	g.Expect(announced).To(Equal([]int{0}))

	_, announced = new(fight).undoEvery(90, 0, 200)
	g.Expect(announced).To(Equal([]int{0, 90, 180}))
}

func TestAFightCostsAtMostTenWritesAMinute(t *testing.T) {
	const reports = 3 // The Event and the status that say Contested, and the status that takes it back.
	for pace := 1; pace <= 90; pace++ {
		repairs, announced := new(fight).undoEvery(pace, 0, 3600)
		writes := make([]int, 3600+60)
		for _, second := range slices.Concat(repairs, announced) {
			for start := second; start < second+60; start++ {
				writes[start]++
			}
		}
		if worst := slices.Max(writes) + reports; worst > 10 {
			t.Errorf("a writer that strikes every %d s causes %d writes in a minute", pace, worst)
		}
	}
}

func TestFightsAreKeptByFieldAndManagerAndAreBounded(t *testing.T) {
	g, m := NewWithT(t), &memo{}
	over := func(field, manager string) *fight {
		return m.fight(inspection{changes: []drift.Change{{Field: field, Manager: manager}}})
	}
	first := over(".a", "editor")
	g.Expect(over(".a", "editor")).To(BeIdenticalTo(first))
	g.Expect([]*fight{over(".b", "editor"), over(".a", "tuner"), m.fight(inspection{missing: true})}).NotTo(ContainElement(BeIdenticalTo(first)))

	for i := range 100 {
		over(strconv.Itoa(i), "editor")
	}
	g.Expect(m.fights).To(HaveLen(32))
	g.Expect(m.fights[0].field).To(Equal("68 was changed by editor"), "the oldest go first")
}
