package envtest_test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var _ = Describe("With no cluster, kubectl bundle", func() {
	// A kubeconfig that cannot be parsed fails whoever reads it.
	run := func(text string, args ...string) pluginCall {
		return kubectlBundle(append(args, "-f", "-")...).reading(text).withEnv("KUBECONFIG=" + fileHolding("{"))
	}
	textOf := func(components ...v1alpha1.Component) string {
		return bundleText("offline", specOfComponents(components...))
	}

	It("check reports the faults of the schema, of its rules, of renders and of objects at once", func() {
		spec := specOfComponents(
			fromTemplate("broken", `{{ fail "no domain" }}`),
			inline("typo", deployment("web").with(`spec: {replica: 2}`)),
			inline("custom", widgetsWith(sized), widget("big").with(`spec: {size: big}`)),
			withValuesFrom(inline("lonely", configMap("a", "a")), valuesConfigMap("absent", "{}")),
		)
		spec.Phases = append(spec.Phases, phase("again", inline("typo", configMap("b", "a"))))
		text := bundleText("offline", spec) + "  suspended: true\n"
		Expect(run(text, "check").exitsWith(1).stdout).To(mention(
			"spec.suspended: unknown field", "unique across all phases", "no domain", ".spec.replica: unknown field", "spec.size",
			configMapNamed("absent").String()+" does not exist", "with -f"))
	})

	It("check and render go by --kube-version and --api-versions", func() {
		budget := ownObject("policy/v1beta1", "PodDisruptionBudget", "old").with(`spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}`)
		text := textOf(inline("old", budget), fromTemplate("app", reporting(
			`printf "%s %v %v" .Capabilities.KubeVersion.Version (.Capabilities.APIVersions.Has "a.example.com/v1") (.Capabilities.APIVersions.Has "b.example.com/v1/B")`)))
		Expect(run(text, "render").output()).To(mention("apiVersion: policy/v1\n", "mode: v1.34.0 false false"))
		Expect(run(text, "render", "--kube-version", "v1.24.2", "--api-versions", "a.example.com/v1,b.example.com/v1/B").output()).
			To(mention("apiVersion: policy/v1beta1\n", "mode: v1.24.2 true true"))

		policy := textOf(inline("new", objectNamed(admissionV1, "ValidatingAdmissionPolicy", "policy"), widget("unknown")))
		Expect(run(policy, "check").output()).To(mention("is valid: 3 objects in 1 phase", ownGroup()+"/v1/Widget"))
		Expect(run(policy, "check", "--kube-version", "1.29", "-o", "json").exitsWith(1).stdout).To(mention(`"valid": false`, "serves no such kind"))
		Expect(run(policy, "check", "--kube-version", "latest").exitsWith(2).stderr).To(mention("latest", "such as"))
	})

	It("render takes references from the files, and hides Secrets unless asked", func() {
		const password = "correct-horse"
		values, source := secret("values", "values.yaml", "password: "+password), configMapNamed("source").with(`data: {a.yaml: %q}`, manifests(secret("login", "pin", "42")))
		text := bundleText("offline", v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{
			phase("first", fromConfigMap("plain", source)),
			phase("second", withValuesFrom(fromTemplate("app", reporting(".Values.password")), values)),
		}}, values, source)
		masked := run(text, "render").output()
		Expect(masked).To(And(mention("# bundle offline, phase second, component app\n", "mode: '[redacted]'", "pin: '[redacted]'"), Not(mention(password))))
		Expect(manifest.Decode("output", []byte(masked))).To(HaveLen(3))

		var list unstructured.UnstructuredList
		Expect(json.Unmarshal([]byte(run(text, "render", "--show-secrets", "-o", "json").output()), &list)).To(Succeed())
		Expect(list.Items).To(HaveExactElements(
			HaveField("Object", HaveKeyWithValue("kind", "Namespace")),
			HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("pin", encode("42")))),
			HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("mode", password))),
		))
	})

	It("render takes logins and variables from the files, and goes by --source-mirrors", func() {
		guarded, upstream, mirror := newServer(), newServer(), newServer()
		guarded.RequireLogin("robot", "robot-password")
		login, variables := secretHolding("login", map[string]string{"username": "robot", "password": "robot-password"}), configMap("variables", "filled")
		mirror.Put("/b.yaml", []byte(manifests(configMap("b", "mirrored"))))
		spec := specOfComponents(fromURL("b", upstream.URL+"/b.yaml"),
			withOptions(withLogin(fromURL("a", guarded.Put("/a.yaml", []byte(manifests(configMap("a", "${mode}"))))), login), `substitute: true`))
		spec.VarsFrom = []v1alpha1.VarsReference{{Kind: "ConfigMap", ObjectReference: referenceTo(variables)}}
		text, mirrors := bundleText("offline", spec, login, variables), fileHolding("mirrors: [{from: '"+upstream.URL+"', to: '"+mirror.URL+"'}]")
		Expect(run(text, "render", "--source-mirrors", mirrors).output()).To(mention("mode: filled", "mode: mirrored"))
		Expect(run(text, "render", "--source-mirrors", mirrors+".missing").exitsWith(2).stderr).To(mention("--source-mirrors"))
	})

	It("graph draws the edges that are inferred, within a phase and across phases", func() {
		text := bundleText("offline", v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{
			phase("first", inline("crds", widgetCRD())),
			phase("second", inline("injector", service("injector"), deployment("injector"), podInjector(service("injector"))),
				inline("app", deployment("web"), widget("w"))),
		}})
		Expect(run(text, "graph").output()).To(mention("flowchart LR", `c2["app"]`, "p0 ==> p1", "c0 -->|defines| c2", "c1 -->|admits| c2"))
		Expect(run(text, "graph", "--objects", "--format", "dot").output()).To(mention("digraph", `[label="`+widget("w").String()+`"]`, `[label="backs"]`))
	})

	It("knows the built-in APIs as a real server of that version serves them", func() {
		builtIn := func(client *discovery.DiscoveryClient) (kinds []string) {
			_, lists, err := client.ServerGroupsAndResources()
			Expect(err).To(Or(Not(HaveOccurred()), Satisfy(discovery.IsGroupDiscoveryFailedError)))
			for _, list := range lists {
				group, _, grouped := strings.Cut(list.GroupVersion, "/")
				for _, r := range list.APIResources {
					if (!grouped || manifest.BuiltIn(group)) && !strings.Contains(r.Name, "/") {
						kinds = append(kinds, string(must(json.Marshal([]any{list.GroupVersion, r.Kind, r.Name, r.Namespaced}))))
					}
				}
			}
			return slices.Sorted(slices.Values(kinds))
		}
		imagined := must(offline.New(offline.Options{KubeVersion: must(cluster.discovery.ServerVersion()).GitVersion}))
		var known []string
		for _, api := range imagined.APIVersions() {
			apiVersion, name := path.Split(api)
			gvk := schema.FromAPIVersionAndKind(path.Clean(apiVersion), name)
			if kind := imagined.Kind(gvk.GroupKind()); kind.Serves(gvk.Version) {
				row := []any{gvk.GroupVersion().String(), gvk.Kind, kind.Plural, kind.Namespaced}
				known = append(known, string(must(json.Marshal(row))))
			}
		}
		Expect(known).To(ConsistOf(builtIn(cluster.discovery)))
	})
})
