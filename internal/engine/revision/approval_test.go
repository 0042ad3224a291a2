package revision_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	for name, c := range map[string]struct {
		after func(*story)
		want  bool
	}{
		"nothing more":               {func(*story) {}, true},
		"the same output again":      {func(s *story) { s.Hold(s.goal, s.output("one", "a")) }, true},
		"other output":               {func(s *story) { s.Hold(s.goal, s.output("two", "a")) }, false},
		"a new spec, not yet built":  {func(s *story) { s.goal.Digest = "2" }, false},
		"a new spec, and its output": {func(s *story) { s.goal.Digest = "2"; s.Hold(s.goal, s.output("two", "a")) }, false},
	} {
		s := newStory(t)
		s.goal.Digest, s.goal.Spec.Approval = "1", v1alpha1.ApprovalManual
		shown := s.output("one", "a")
		s.Hold(s.goal, shown)
		s.goal.Annotations[v1alpha1.ApproveAnnotation] = shown.Plan.Digest
		c.after(s)
		NewWithT(t).Expect(s.Approved(s.goal)).To(Equal(c.want), name)
	}
}
