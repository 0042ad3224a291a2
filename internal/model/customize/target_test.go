package customize

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestMatches(t *testing.T) {
	g := NewWithT(t)
	id := manifest.ID{Group: "apps", Kind: "Deployment", Namespace: "demo", Name: "web"}
	for target, want := range map[v1alpha1.Target]bool{
		{}: true,
		{Group: "apps", Kind: "Deployment", Namespace: "demo", Name: "web", LabelSelector: "tier in (a,b),!old"}: true,
		{Group: "batch"}:           false,
		{Kind: "Job"}:              false,
		{Namespace: "other"}:       false,
		{Name: "we"}:               false,
		{LabelSelector: "tier=b"}:  false,
		{LabelSelector: "tier in"}: false,
	} {
		g.Expect(Matches(target, id, map[string]string{"tier": "a"})).To(Equal(want), "%+v", target)
	}
	g.Expect(CheckTarget(v1alpha1.Target{LabelSelector: "tier=b"})).To(Succeed())
	g.Expect(CheckTarget(v1alpha1.Target{LabelSelector: "tier in"})).
		To(MatchError(ContainSubstring("target.labelSelector")))
}
