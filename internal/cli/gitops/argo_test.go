package gitops_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestApplicationsRenderAsArgoCDHasThem(t *testing.T) {
	c := newCheckout(t, testdata("argocd.txt"))
	imported := c.importing("argocd", ".", 0)
	c.Expect(imported.layout()).To(ConsistOf("platform | plain-one | worker | web"))
	c.Expect(imported.component("plain-one")).To(And(
		HaveField("Source.Git.Tag", "v1.2.0"), HaveField("DeletionPolicy", v1alpha1.DeletionPolicyOrphan)))
	c.Expect(imported.component("web").Ignore).To(ConsistOf(HaveField("Paths", ConsistOf("/spec/replicas"))))
	c.Expect(imported.stderr).To(
		MatchRegexp(`(?s)approval: Manual.*patch .*/root .*"finalizers":null.*patch .*/web .*apply.*delete .*/web`))

	objects := c.rendered(imported)
	c.Expect(objects).To(HaveKey("ConfigMap plain/one"))
	c.Expect(objects).NotTo(HaveKey(MatchRegexp("two|skipped|Application")))
	c.Expect(manifest.TextMap(objects["Namespace shop"], "metadata", "labels")).To(HaveKeyWithValue("team", "shop"))
	c.Expect(valuesOf(objects["ConfigMap shop/web-values"])).To(MatchJSON(`{"size": "small", "first": "file",
		"second": "object", "third": "a,b", "replicas": 4, "build": "4", "notes": {"example.com/app": "web"}}`))
	worker := objects["Deployment jobs/prod-worker"]
	c.Expect(podOf(worker)).To(MatchYAML(
		`containers: [{name: main, image: "mirror.example.com:5000/worker:2", envFrom: [{configMapRef: {name: prod-settings}}]}]`))
	c.Expect(worker["spec"]).To(HaveKeyWithValue("replicas", int64(2)))
	c.Expect(manifest.TextMap(worker, "spec", "selector", "matchLabels")).To(HaveKeyWithValue("tier", "back"))
	c.Expect(imported.component("worker").Source.Path).To(Equal("worker"))

	c.Expect(c.importing("argocd", "root.yaml", 0).layout()).To(Equal(imported.layout()))
}

func TestWhatArgoCDAloneCanDoIsListed(t *testing.T) {
	for _, test := range []struct{ from, to, listed string }{
		{"name: in-cluster", "name: far", "the cluster far"},
		{"jsonPointers: [/spec/replicas]", "jqPathExpressions: [.spec]", "spec.ignoreDifferences[0].jqPathExpressions[0]"},
		{"[CreateNamespace=true]", "[Teleport=true]", "spec.syncPolicy.syncOptions[0]"},
		{"path: plain,", "path: plain, plugin: {name: own},", "plugin"},
		{"ignoreMissingValueFiles: true", "", "absent.yaml is not found"},
		{"{name: one}", "{name: one, annotations: {argocd.argoproj.io/hook: PreSync}}", "ConfigMap one is left out"},
		{"-- plain/skipped.yaml", "-- plain/main.jsonnet", "plain/main.jsonnet"},
		{"-- plain/skipped.yaml", "-- worker/.argocd-source.yaml", "worker/.argocd-source.yaml"},
	} {
		t.Run(test.listed, func(t *testing.T) {
			c := newCheckout(t, strings.Replace(testdata("argocd.txt"), test.from, test.to, 1))
			_, gaps, _ := strings.Cut(c.importing("argocd", ".", 1).stderr, "incomplete")
			c.Expect(gaps).To(mention(test.listed))
		})
	}
}
