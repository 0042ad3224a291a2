package cli

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/report"
)

const smallFleet = `apiVersion: platformbundle.io/v1alpha1
kind: PlatformFleet
metadata: {name: platform}
spec:
  clusters: {namespace: fleet}
  bundle:
    vars: {size: "1"}
    phases:
    - name: main
      components:
      - name: settings
        substitute: true
        source:
          inline: |
            {apiVersion: v1, kind: ResourceQuota, metadata: {name: "q-${cluster.name}"},
             spec: {hard: {pods: "${size:int}"}}}
    - name: edge
      components:
      - {name: more, source: {inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}"}}
`

func TestCheckOfAFleet(t *testing.T) {
	const small = "  overrides:\n  - selector: {matchLabels: {size: small}}\n"
	using := func(name string) string { return strings.Replace(smallFleet, "${size:", "${"+name+":", 1) }
	copied := strings.Replace(using("pods"), "    phases:",
		"    varsFrom: [{kind: Secret, namespace: platform, name: vars}]\n    phases:", 1) +
		"  copy: [{kind: Secret, name: vars, toNamespace: platform}]\n"
	for name, c := range map[string]struct {
		file, flags string
		status      int
		want        string
	}{
		"an override that omits": {smallFleet + small + "    omit: [more]", "", 0, "with overrides[0]: 1 object\n"},
		"an override that breaks": {
			smallFleet + small + "    vars: {size: few}", "", ExitNo, "SubstitutionFailed: with overrides[0]: ",
		},
		"an unknown component": {
			smallFleet + small + "    omit: [mor]", "", ExitNo, `standard input line 22: spec.overrides[0].omit: the bundle has no`,
		},
		"an unknown field": {smallFleet + "  stage: []", "", ExitNo,
			"standard input line 20: spec.stage: unknown field"},
		"a label":             {using("cluster.labels.example.com/pods"), "", 0, "--labels example.com/pods=VALUE"},
		"a label, strictly":   {using("cluster.labels.pods"), "--strict", ExitNo, "Unchecked"},
		"a label, given":      {using("cluster.labels.pods"), "--strict --labels pods=3", 0, "is valid"},
		"an override's var":   {using("n") + small + `    vars: {"n": "2"}`, "", 0, "only overrides set the var n"},
		"nobody's var":        {using("n"), "", ExitNo, "SubstitutionFailed"},
		"a copy not in sight": {copied, "", ExitNo, "ReferenceMissing"},
		"a misspelt kind": {strings.Replace(smallFleet, "PlatformFleet", "Fleet", 1), "", ExitNo,
			"`kind: PlatformFleet`"},
		"a copy": {
			copied + "---\n{apiVersion: v1, kind: Secret, metadata: {namespace: fleet, name: vars}, stringData: {pods: '2'}}",
			"", 0, "is valid",
		},
		"the operator's values": {smallFleet + "  operator: {values: {image: a}}", "", ExitNo, "spec.operator.values"},
	} {
		streams, in, out, errOut := genericiooptions.NewTestIOStreams()
		in.WriteString(c.file)
		status := Run(t.Context(), NewEnv(streams, "test"), strings.Fields("kubectl-bundle check -f - "+c.flags))
		if status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: exit status %d and %s%s, want %d and %q", name, status, out, errOut, c.status, c.want)
		}
	}
}

func TestSplitName(t *testing.T) {
	for argument, want := range map[string]string{
		"a": " a", "pf/a": "PlatformFleet a", "fleet/a.b": "PlatformFleet a.b", "bundle/a": "PlatformBundle a",
		"platformfleet.platformbundle.io/a": "PlatformFleet a", "PlatformBundle/a": "PlatformBundle a",
		"pod/a": "", "fleet/": "", "fleet/a/b": "",
	} {
		kind, name, err := splitName(argument)
		if (err != nil) != (want == "") || err == nil && kind+" "+name != want {
			t.Errorf("%s: got %q, %q and %v", argument, kind, name, err)
		}
	}
}

func TestOnlyWhatWaitsIsApproved(t *testing.T) {
	f := report.Fleet{Approvals: []report.Approval{{Stage: "rest", Token: "aaaa"}, {Token: "bbbb"}}}
	for seen, want := range map[string]string{"": "aaaa", "rest": "aaaa", "bbbb": "bbbb", "aaa": "", "canary": ""} {
		if approval, err := matchApproval(f, seen); approval.Token != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %+v and %v", seen, approval, err)
		}
	}
}

func TestMembersThatAPlanSamples(t *testing.T) {
	g, fleet := NewWithT(t), &v1alpha1.PlatformFleet{}
	g.Expect(yaml.Unmarshal([]byte(smallFleet+`  overrides: [{selector: {matchLabels: {size: small}}}]
  stages: [{name: canary, selector: {matchLabels: {ring: a}}}, {name: rest}]`), fleet)).To(Succeed())
	clusters := []inventory.Cluster{
		{Name: "b"}, {Name: "c", Labels: map[string]string{"size": "small"}}, {Name: "d"},
		{Name: "e", Labels: map[string]string{"ring": "a"}},
	}
	members, _, faults := membersOf(fleet, clusters)
	g.Expect(faults).To(BeEmpty())
	for want, flags := range map[string]memberChoice{
		"e bd c ": {}, "e b c d ": {all: true}, "b d ": {named: []string{"d", "b"}},
		"e db c ": {contexts: map[string]string{"d": "mine"}},
	} {
		samples, err := flags.samples(members)
		g.Expect(err).NotTo(HaveOccurred())
		got := ""
		for _, sample := range samples {
			for _, m := range sample {
				got += m.Name
			}
			got += " "
		}
		g.Expect(got).To(Equal(want))
	}
	g.Expect((&memberChoice{named: []string{"x"}}).samples(members)).Error().To(
		MatchError(ContainSubstring("e, b, c, d")))
	_, _, faults = membersOf(fleet, clusters[:3])
	g.Expect(faults).To(ConsistOf(MatchError(ContainSubstring("stage canary has no member"))))
}

func TestSpecChangesQuoteNothing(t *testing.T) {
	g, before, after := NewWithT(t), &v1alpha1.PlatformBundle{}, &v1alpha1.PlatformBundle{}
	g.Expect(yaml.Unmarshal([]byte(`spec: {suspend: true, vars: {fleet.copies: a},
  phases: [{name: p, components: [{name: a, values: {password: one}}, {name: b}]}]}`), before)).To(Succeed())
	g.Expect(yaml.Unmarshal([]byte(`spec: {driftPolicy: Detect, vars: {fleet.copies: b},
  phases: [{name: p, components: [{name: a, values: {password: two}}, {name: c}]}]}`), after)).To(Succeed())
	g.Expect(specChanges(before, after)).To(HaveExactElements("component a changes in values", "component c is added",
		"component b is removed", "the bundle changes in driftPolicy"))
}
