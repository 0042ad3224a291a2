package envtest_test

import (
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

var gatewayAPIRelease = regexp.MustCompile(`^https://github\.com/kubernetes-sigs/gateway-api/releases/download/(v[0-9.]+)/standard-install\.yaml$`)

// sampleOnLoopback reads a sample, and points its sources at the corpus. A source that it does not know fails the spec,
// so that no public address is ever fetched.
func sampleOnLoopback(file, repository string) v1alpha1.PlatformBundleSpec {
	GinkgoHelper()
	var sample v1alpha1.PlatformBundle
	Expect(yaml.UnmarshalStrict(must(os.ReadFile(filepath.Join(corpus.RepoRoot(), "config", "samples", file))), &sample)).To(Succeed())
	for _, p := range sample.Spec.Phases {
		for i := range p.Components {
			switch c := &p.Components[i]; {
			case c.Source.Helm != nil:
				c.Source.Helm.Repo = repository
				if c.Source.Helm.Chart == "cert-manager" {
					// No Pod serves its webhook, and a stand-in could listen on the chart's port, 443, only as root.
					c.Patches = append(c.Patches,
						v1alpha1.Patch{Target: v1alpha1.Target{Group: "admissionregistration.k8s.io"}, Patch: "$patch: delete"})
				}
			case c.Source.HTTP != nil:
				Expect(c.Source.HTTP.URL).To(MatchRegexp(gatewayAPIRelease.String()))
				c.Source.HTTP.URL = gatewayAPIAt(gatewayAPIRelease.ReplaceAllString(c.Source.HTTP.URL, "$1")).Source.HTTP.URL
			default:
				Expect(c.Source.Inline).NotTo(BeEmpty(), "the source of %s has no stand-in", c.Name)
			}
		}
	}
	return sample.Spec
}

// The samples take turns on a cluster of their own, as Gateway API's admission policy would refuse other specs' CRDs.
var _ = Describe("The sample", Ordered, ContinueOnFailure, longest, func() {
	const system, gatewayAPI = "istio-system", "gateway.networking.k8s.io/v1"
	var repository string
	// The first two are installed by the demos, and the third by the specs of the mesh's root.
	covered := []string{"demo.yaml", "fleet.yaml", "istio-mesh-ca.yaml", "kustomization.yaml"}
	// No cert-manager runs, so the spec reports on the objects that wait for it.
	awaitingReport := map[string]map[string]string{
		"cert-manager.yaml": {"ClusterIssuer": "self-signed"},
		"platform.yaml":     {"Issuer": "edge/edge", "Certificate": "edge/edge"},
	}
	itInstalls := func(file string, check func(b bundle)) {
		covered = append(covered, file)
		It(file+" installs", func() {
			b := submitSpec(sampleOnLoopback(file, repository))
			for kind, name := range awaitingReport[file] {
				objectNamed("cert-manager.io/v1", kind, name).reportReadyAs("True")
			}
			b.awaitReady()
			Expect(b.warnings()).To(BeEmpty())
			check(b)
		})
	}
	BeforeAll(func() {
		repository = serve(corpusCharts()).URL
		useNewCluster()
	})

	itInstalls("platform.yaml", func(b bundle) {
		Expect(objectNamed(gatewayAPI, "Gateway", "edge/edge")).To(haveField(".spec.listeners[0].hostname", "*.dev.example.com"))
		Expect(objectNamed("autoscaling/v2", "HorizontalPodAutoscaler", system+"/istiod")).To(haveField(".spec.minReplicas", "2"))
		backend := must(objectNamed(gatewayAPI, "HTTPRoute", "monitoring/grafana").field(".spec.rules[0].backendRefs[0].name"))
		Expect(service(backend).in("monitoring")).To(And(belongTo(b), haveField(".spec.ports[0].port", "80")))
		Expect(objectNamed("monitoring.coreos.com/v1", "Prometheus", "monitoring/monitoring-kube-prometheus-prometheus")).
			To(And(haveField(".spec.externalLabels.cluster", "dev"), haveField(".spec.retention", "10d")))
	})
	itInstalls("gateway-api.yaml", func(b bundle) {
		Expect(crdNamed("httproutes.gateway.networking.k8s.io")).To(belongTo(b))
	})
	itInstalls("cert-manager.yaml", func(b bundle) {
		Expect(objectNamed("cert-manager.io/v1", "ClusterIssuer", "self-signed")).To(belongTo(b))
	})
	itInstalls("istio.yaml", func(b bundle) {
		Expect(deployment("istio-ingress").in("istio-ingress")).To(belongTo(b))
	})
	itInstalls("istio-ambient.yaml", func(b bundle) {
		Expect(objectNamed("apps/v1", "DaemonSet", system+"/ztunnel")).To(belongTo(b))
		Expect(configMapNamed("istio-cni-config").in(system)).To(haveField(".data.AMBIENT_ENABLED", "true"))
		Expect(deployment("istiod").in(system)).
			To(haveField(`.spec.template.spec.containers[0].env[?(@.name=="PILOT_ENABLE_AMBIENT")].value`, "true"))
	})

	It("folder has no file that goes untested", func() {
		for _, file := range must(filepath.Glob(filepath.Join(corpus.RepoRoot(), "config", "samples", "*.yaml"))) {
			Expect(covered).To(ContainElement(filepath.Base(file)))
		}
	})
})
