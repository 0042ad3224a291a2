package revision_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

const widgets = "widgets.example.com"

// withCRD renders one form of a CRD.
func (s *story) withCRD(form string) (revision.Output, *manifest.Object) {
	crd, err := manifest.Restore(manifest.Origin{}, fmt.Appendf(nil, `{"apiVersion":"apiextensions.k8s.io/v1",
"kind":"CustomResourceDefinition","metadata":{"name":%q,"labels":{"form":%q}}}`, widgets, form))
	NewWithT(s.t).Expect(err).NotTo(HaveOccurred())
	out := s.output(form)
	out.Release.Phases[0].Components[0].Objects = []*manifest.Object{crd}
	out.Plan, _ = order.Build(out.Release, order.Surroundings{})
	return out, crd
}

func TestWhichFormsOfACRDAnEntryCovers(t *testing.T) {
	begin := func(s *story, form string) {
		out, _ := s.withCRD(form)
		s.Accept(s.goal, out, now)
	}
	finish := func(s *story, form string) {
		begin(s, form)
		_, crd := s.withCRD(form)
		s.Inventory[crd.ID].Hash = crd.Hash
		s.Succeed(now)
	}
	list := func(s *story, names ...string) {
		s.goal.Spec.AcceptDataLoss = names
		s.goal = revision.GoalOf(s.goal.PlatformBundle)
		s.NoteConsent(s.goal)
	}
	// reopen reads the state as one that does not say which entries are used.
	reopen := func(s *story) {
		s.Found, s.ConsentUsed = true, nil
		s.Revisions = revision.Open(s.Record, s.goal.PlatformBundle, order.Surroundings{})
	}
	for name, c := range map[string]struct {
		then func(*story)
		want string
	}{
		"unused":                 {func(*story) {}, "abc"},
		"removed":                {func(s *story) { list(s) }, ""},
		"the CRD is as it was":   {func(s *story) { finish(s, "a") }, "abc"},
		"under way":              {func(s *story) { begin(s, "b") }, "b"},
		"overtaken":              {func(s *story) { begin(s, "b"); begin(s, "c") }, "b"},
		"over":                   {func(s *story) { finish(s, "b") }, ""},
		"set again":              {func(s *story) { finish(s, "b"); list(s); list(s, widgets) }, "abc"},
		"older state":            {reopen, ""},
		"older state, under way": {func(s *story) { begin(s, "b"); reopen(s) }, "b"},
		"older state, held": {func(s *story) {
			out, _ := s.withCRD("b")
			s.Hold(s.goal, out)
			reopen(s)
		}, "b"},
		"older state, listed later": {func(s *story) { list(s); reopen(s); list(s, widgets) }, "abc"},
		"lost state": {func(s *story) {
			s.goal.Status.History = s.History
			s.Discard()
			s.Revisions = revision.Open(s.Record, s.goal.PlatformBundle, order.Surroundings{})
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, covered := newStory(t), ""
			finish(s, "a")
			list(s, widgets)
			c.then(s)
			s.NoteConsent(s.goal)
			for _, form := range []string{"a", "b", "c"} {
				if _, crd := s.withCRD(form); s.Consent(s.goal).Covers(crd) {
					covered += form
				}
			}
			NewWithT(t).Expect(covered).To(Equal(c.want))
		})
	}
}
