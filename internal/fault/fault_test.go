package fault_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/fault"
)

func TestFromKeepsAClassAndDefaultsToTransient(t *testing.T) {
	g := NewWithT(t)
	g.Expect(fault.From(fmt.Errorf("reading: %w", fault.Blockedf("Why", "no %s", "key"))).At("phase a")).To(
		Equal(&fault.Fault{Class: fault.Blocked, Reason: "Why", Message: "phase a: reading: no key"}))
	g.Expect(fault.From(errors.New("read tcp [::1]:50123->[::1]:6443: 100% lost"))).To(
		Equal(&fault.Fault{Class: fault.Transient, Reason: "ClusterUnavailable", Message: "read tcp [::1]:6443: 100% lost"}))
}

func TestJoin(t *testing.T) {
	g := NewWithT(t)
	g.Expect(fault.Join(nil)).To(Succeed())

	faults := []*fault.Fault{fault.Transientf("T", "t"), fault.Invalidf("First", "i1"), fault.Blockedf("B", "b"), fault.Invalidf("Second", "i2")}
	g.Expect(fault.Join(faults)).To(Equal(&fault.Fault{Class: fault.Invalid, Reason: "First", Message: "i1; i2; b; t"}))
	g.Expect(faults[0].Message).To(Equal("t"))

	g.Expect(fault.Join(slices.Repeat(faults[:1], 10)).Message).To(Equal("t; t; t; t; t; t; t; t; t; t"))
	g.Expect(fault.Join(slices.Repeat(faults[:1], 12)).Message).To(Equal("t; t; t; t; t; t; t; t; t; t; and 2 more"))
	g.Expect(fault.Join([]*fault.Fault{fault.Invalidf("Long", "%s", strings.Repeat("x", 5000))}).Message).To(HaveLen(768))
}

func TestClipCutsTheMiddleBetweenCharacters(t *testing.T) {
	for text, want := range map[string]string{"0123456789a": "0123456789a", "0123456789ab": "012 ... 9ab", "éééééééé": "é ... é"} {
		NewWithT(t).Expect(fault.Clip(text, 11)).To(Equal(want))
	}
}

func TestRecoverReportsOnlyAPanic(t *testing.T) {
	var reported []error
	for _, job := range []func(){func() {}, func() { panic("boom") }} {
		func() {
			defer fault.Recover(func(err error) { reported = append(reported, err) })
			job()
		}()
	}
	NewWithT(t).Expect(reported).To(
		HaveExactElements(MatchError("internal error, please report it with the operator's log: boom")))
}
