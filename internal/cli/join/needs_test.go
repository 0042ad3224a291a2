package join

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const keepsCAs = "keep intermediate CAs in namespace platformbundle-ca"

func TestNeedsFollowTheFleetsThatSelectACluster(t *testing.T) {
	const asOperator, installs = "write bundles that run as system/operator", "install and upgrade the operator"
	own := v1alpha1.ObjectReference{Namespace: "system", Name: "operator"}
	running := memberFacts{served: true, operator: own, accounts: map[string]*v1alpha1.ObjectReference{"old": nil}}
	for name, c := range map[string]struct {
		fleets string
		member memberFacts
		flags  Needs
		want   []string
	}{
		"no fleet":    {"[]", running, Needs{}, []string{asOperator}},
		"no operator": {"[]", memberFacts{operator: own}, Needs{}, []string{asOperator, installs}},
		"others' fleets": {`[{spec: {clusters: {namespace: other}, operator: {}}},
			{spec: {clusters: {namespace: fleet, selector: {matchLabels: {env: dev}}}, operator: {}}}]`,
			running, Needs{}, []string{asOperator}},
		"copies and the operator": {`[{spec: {clusters: {namespace: fleet}, operator: {},
			copy: [{kind: Secret, name: a}, {kind: ConfigMap, name: b, toNamespace: c}]}}]`,
			running, Needs{}, []string{asOperator, "copy ConfigMap c/b, Secret fleet/a", installs}},
		"a bundle's own account": {
			`[{spec: {clusters: {namespace: fleet}, bundle: {serviceAccountRef: {namespace: a, name: b}}}}]`,
			running, Needs{}, []string{"write bundles that run as a/b"}},
		"a change of account": {`[{metadata: {name: old},
			spec: {clusters: {namespace: fleet}, bundle: {serviceAccountRef: {namespace: a, name: b}}}}]`,
			running, Needs{}, []string{"write bundles that run as a/b, system/operator"}},
		"flags": {"[]", running, Needs{
			Accounts: []v1alpha1.ObjectReference{{Namespace: "a", Name: "b"}},
			Copies:   []v1alpha1.FleetCopy{{Kind: "Secret", ToNamespace: "a"}},
		}, []string{"write bundles that run as a/b", "copy Secret a/*"}},
	} {
		g := NewWithT(t)
		var fleets []v1alpha1.PlatformFleet
		g.Expect(yaml.UnmarshalStrict([]byte(c.fleets), &fleets)).To(Succeed(), name)
		needs := c.flags.with(selecting(fleets, "fleet", labels.Set{"env": "prod"}), nil, c.member)
		g.Expect(needs.Describe()).To(Equal(append([]string{keepsCAs}, c.want...)), name)
	}
}

func TestNeedsCoverWhatTheHubHasYetToRemove(t *testing.T) {
	record := v1alpha1.PlatformFleetMember{Spec: v1alpha1.PlatformFleetMemberSpec{Fleet: "old"}}
	record.Status.Applied.Copies = []string{"Secret/a/login"}
	member := memberFacts{served: true, accounts: map[string]*v1alpha1.ObjectReference{"old": {Namespace: "a", Name: "b"}}}
	NewWithT(t).Expect(Needs{}.with(nil, []v1alpha1.PlatformFleetMember{record}, member).Describe()).
		To(HaveExactElements(keepsCAs, "write bundles that run as a/b", "copy Secret a/login"))
}

func TestANameAndAClusterGoTogether(t *testing.T) {
	listed := map[string]types.UID{"a": "1", "b": "2", "unknown": ""}
	for _, c := range []struct {
		name        string
		id          types.UID
		sameAddress bool
		refusal     string
	}{
		{"c", "3", false, ""}, {"a", "1", false, ""}, {"a", "3", true, ""}, {"unknown", "3", true, ""},
		{"c", "1", false, "already listed as a"}, {"a", "2", true, "already listed as b"},
		{"a", "3", false, "another cluster"}, {"unknown", "3", false, "another cluster"},
	} {
		want := Succeed()
		if c.refusal != "" {
			want = MatchError(ContainSubstring(c.refusal))
		}
		NewWithT(t).Expect(Request{Name: c.name}.checkIdentity(c.id, listed, c.sameAddress)).To(want, "%+v", c)
	}
}
