package execute

import (
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/drift"
)

var conflictBegins = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// undoEvery has a writer change the field back at a steady pace. It returns the seconds at which the field is repaired,
// and those at which a repair is announced.
func (f *fieldConflict) undoEvery(pace, from, until int) (repairs, announced []int) {
	for second := from; second < until; second += pace {
		if now := conflictBegins.Add(time.Duration(second) * time.Second); !now.Before(f.restUntil) {
			if repairs = append(repairs, second); f.repaired(now) {
				announced = append(announced, second)
			}
		}
	}
	return repairs, announced
}

func TestAConflictSlowsDownAndEnds(t *testing.T) {
	g, f := NewWithT(t), &fieldConflict{}
	repairs, announced := f.undoEvery(1, 0, 1100)
	g.Expect(repairs).To(Equal([]int{0, 1, 2, 3, 4, 5, 65, 185, 425, 725, 1025}))
	g.Expect(announced).To(Equal([]int{0}))
	g.Expect(f.lastRepair()).To(Equal(conflictBegins.Add(1025 * time.Second)))

	repairs, announced = f.undoEvery(1, 2000, 2010)
	g.Expect(repairs).To(Equal([]int{2000, 2001, 2002, 2003, 2004, 2005}), "once a repair has lasted, the count starts again")
	g.Expect(announced).To(Equal([]int{2000}))
}

func TestOccasionalChangesAreNoConflict(t *testing.T) {
	g := NewWithT(t)
	repairs, announced := new(fieldConflict).undoEvery(20, 0, 170)
	g.Expect(repairs).To(Equal([]int{0, 20, 40, 60, 80, 100, 120, 140, 160}))
	g.Expect(announced).To(Equal([]int{0}))

	_, announced = new(fieldConflict).undoEvery(90, 0, 200)
	g.Expect(announced).To(Equal([]int{0, 90, 180}))
}

func TestAConflictCostsAtMostTenWritesAMinute(t *testing.T) {
	const reports = 3 // The Event and the status that say Contested, and the status that takes it back.
	for pace := 1; pace <= 90; pace++ {
		repairs, announced := new(fieldConflict).undoEvery(pace, 0, 3600)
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

func TestConflictsAreKeptByFieldAndManagerAndAreBounded(t *testing.T) {
	g, m := NewWithT(t), &memo{}
	over := func(field, manager string) *fieldConflict {
		return m.conflict(&decide.Difference{Changes: []drift.Change{{Field: field, Manager: manager}}})
	}
	first := over(".a", "editor")
	g.Expect(over(".a", "editor")).To(BeIdenticalTo(first))
	g.Expect([]*fieldConflict{over(".b", "editor"), over(".a", "tuner"), m.conflict(&decide.Difference{Missing: true})}).NotTo(ContainElement(BeIdenticalTo(first)))

	for i := range 100 {
		over(strconv.Itoa(i), "editor")
	}
	g.Expect(m.conflicts).To(HaveLen(32))
	g.Expect(m.conflicts[0].field).To(Equal("68 was changed by editor"), "the oldest go first")
}
