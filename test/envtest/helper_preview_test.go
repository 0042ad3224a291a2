package envtest_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

// printedPlan is the output of `plan -o json`, as a user's program would read it.
type printedPlan struct {
	Digest           string
	AwaitingApproval bool
	Changes          []plannedChange
	Hooks            []struct{ Event, Name string }
	Migrations       []struct {
		CRD, To string
		Objects int
	}
	HelmReleases, Notes, Warnings, Conversions, Deferred []string
	Faults                                               []struct{ Reason, Message string }

	// dryRuns are the paths of those that the plugin sent.
	dryRuns []string
}

type plannedChange struct {
	Action, Group, Version, Kind, Namespace, Name, Phase, Why, Diff string
	Restarts                                                        bool
}

func (c plannedChange) object() object {
	return objectNamed(schema.GroupVersion{Group: c.Group, Version: c.Version}.String(), c.Kind, c.Name).in(c.Namespace)
}

func planned(action string, o object, more ...gomegatypes.GomegaMatcher) gomegatypes.GomegaMatcher {
	return And(append(more, HaveField("Action", action), WithTransform(func(c plannedChange) string { return c.object().String() }, Equal(o.String())))...)
}

func withDiff(lines ...string) gomegatypes.GomegaMatcher { return HaveField("Diff", mention(lines...)) }

func bundleText(name string, spec v1alpha1.PlatformBundleSpec, others ...object) string {
	GinkgoHelper()
	return manifests(append(others, objectNamed(v1alpha1.GroupVersion.String(), "PlatformBundle", name).with(`spec: %s`, must(json.Marshal(spec))))...)
}

func specOfComponents(components ...v1alpha1.Component) v1alpha1.PlatformBundleSpec {
	return v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", components...)}}
}

// planAs runs the plugin behind a proxy of its own, and expects it to send nothing that could change the cluster. The
// empty ServiceAccount is the administrator.
func planAs(account installer, status int, call pluginCall) (p printedPlan) {
	GinkgoHelper()
	config := cluster.config
	if account != "" {
		config = rest.AnonymousClientConfig(config)
		config.BearerToken = strings.TrimSpace(kubectl("create", "token", string(account), "--namespace", namespace))
	}
	proxy := must(apiproxy.Start(config))
	defer proxy.Close()
	call.args = append(slices.Clip(call.args), "-o", "json", "--kubeconfig", fileHolding(string(proxy.Kubeconfig())))
	result := call.exitsWith(status)
	Expect(json.Unmarshal([]byte(result.stdout), &p)).To(Succeed(), result.stderr)
	Expect(proxy.Requests()).NotTo(BeEmpty())
	Expect(slices.DeleteFunc(proxy.Writes(), func(r apiproxy.Request) bool {
		return r.DryRun || strings.HasPrefix(r.Path, "/apis/authorization.k8s.io/")
	})).To(BeEmpty())
	p.dryRuns = pathsOf(dryRuns(proxy.Writes()))
	return p
}

func (b bundle) planCall(spec v1alpha1.PlatformBundleSpec, others ...object) pluginCall {
	GinkgoHelper()
	return kubectlBundle("plan", "-f", "-").reading(bundleText(b.name(), spec, others...))
}

func (b bundle) planFor(status int, spec v1alpha1.PlatformBundleSpec) printedPlan {
	GinkgoHelper()
	return planAs("", status, b.planCall(spec))
}

func (b bundle) planByName(status int) printedPlan {
	GinkgoHelper()
	return planAs("", status, kubectlBundle("plan", b.name()))
}

// rollOutAsPlanned plans a spec, gives it to the operator, and expects the two to agree.
func (b bundle) rollOutAsPlanned(spec v1alpha1.PlatformBundleSpec) printedPlan {
	GinkgoHelper()
	p := b.planFor(1, spec)
	forgetRequests()
	if b.isGone() {
		b.submit(spec)
	} else {
		b.changeSpec(spec)
	}
	b.awaitReady()
	p.expectToBeWritten()
	return p
}

// expectToBeWritten expects the operator to write exactly the plan's objects, and to delete those that it says.
func (p printedPlan) expectToBeWritten() {
	GinkgoHelper()
	written, deleted := []string{}, []string{}
	for _, c := range p.Changes {
		if c.Action != "keep" {
			written = append(written, c.object().path())
		}
		if c.Action == "prune" || c.Action == "recreate" {
			deleted = append(deleted, c.object().path())
		}
	}
	targets := func(method string) []string {
		return slices.Compact(slices.Sorted(slices.Values(pathsOf(slices.DeleteFunc(objectWrites(), func(r apiproxy.Request) bool {
			aside := len(p.Hooks) > 0 && strings.Contains(r.Path, "/jobs") || len(p.HelmReleases) > 0 && strings.Contains(r.Path, "/sh.helm.release.") ||
				strings.HasPrefix(r.Path, "/apis/authorization.k8s.io/")
			return aside || method != "" && r.Method != method
		})))))
	}
	Eventually(targets).WithArguments("").Should(ConsistOf(written))
	Expect(targets(http.MethodDelete)).To(ConsistOf(deleted))
}

// newViewer returns a ServiceAccount that may plan a bundle of ConfigMaps, and may not read the operator's state.
func newViewer() installer {
	const viewer installer = "viewer"
	ownNamespace().write()
	ownObject("v1", "ServiceAccount", string(viewer)).create()
	viewer.mayEverywhere("get, list, watch", "", "namespaces, configmaps")
	viewer.mayEverywhere("get, list, watch", "apiextensions.k8s.io", "customresourcedefinitions")
	viewer.mayEverywhere("get", "platformbundle.io", "platformbundles")
	return viewer
}
