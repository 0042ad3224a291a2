package envtest_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	certutil "k8s.io/client-go/util/cert"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

// metricsReaderToken returns the token of a new ServiceAccount that may read metrics.
func metricsReaderToken() string {
	GinkgoHelper()
	reader := objectNamed("v1", "ServiceAccount", "default/"+uniqueName("reader"))
	reader.create()
	grantRule(userOfAccount(reader), "", `{nonResourceURLs: [/metrics], verbs: [get]}`)
	return issueToken(reader)
}

var _ = Describe("The operator's metrics", func() {
	var ports replicaPorts
	BeforeEach(func() { ports = newReplicaPorts() })

	It("are served with the given certificate, and only to those who may read them", func() {
		dir := GinkgoT().TempDir()
		chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600)).To(Succeed())
		verifying := &tls.Config{RootCAs: x509.NewCertPool()}
		verifying.RootCAs.AppendCertsFromPEM(chain)
		stranger := objectNamed("v1", "ServiceAccount", "default/"+uniqueName("stranger"))
		stranger.create()
		token, url := metricsReaderToken(), "https://"+ports.metrics+"/metrics"

		cluster.runOperatorWith(ports.flags("--metrics-cert-path=" + dir)...)

		Eventually(askReplica).WithArguments(url, token, verifying).Should(exportSeries("platformbundle_build_info{"))
		Expect(ports.scrape("")).To(HaveField("Code", http.StatusUnauthorized))
		Expect(ports.scrape(issueToken(stranger))).To(HaveField("Code", http.StatusForbidden))
		Expect(ports.scrape("not-a-token")).To(HaveField("Body", Not(ContainSubstring("platformbundle_"))))
		Expect(askReplica("http://"+ports.metrics+"/metrics", token, nil)).NotTo(HaveField("Code", http.StatusOK))
	})

	It("follow a bundle from its rollout to its end, and include all that the alerts, dashboard and manual name", func() {
		cluster.runOperatorWith(ports.flags("--leader-elect", "--metrics-secure=false")...)
		scrape := func() replicaAnswer { return askReplica("http://"+ports.metrics+"/metrics", "", nil) }
		settings, server := configMap("settings", "declared"), deployment("server")
		server.hold()
		b := submitSpec(v1alpha1.PlatformBundleSpec{
			Phases:       []v1alpha1.Phase{phase("main", inline("app", settings, server))},
			Certificates: []v1alpha1.Certificate{{Name: "web", Namespace: namespace, SecretName: "web", DNSNames: []string{"example.com"}}},
		})
		series := func(name, rest string) string {
			return fmt.Sprintf("platformbundle_%s{bundle=%q%s", name, b.name(), rest)
		}
		Eventually(scrape).Should(exportSeries(
			series("condition", `,condition="Ready"} 0`), series("condition", `,condition="Reconciling"} 1`),
			series("rollouts_total", `,outcome="Succeeded"} 0`), series("phase_duration_seconds", `,phase="main"}`),
		))

		server.release()
		b.awaitReady()
		settings.patch(`data: {mode: edited}`)
		Eventually(scrape).Should(exportSeries(
			series("condition", `,condition="Ready"} 1`), series("reason", `,reason="Succeeded"} 1`), series("revision", "} 1\n"),
			series("rollouts_total", `,outcome="Succeeded"} 1`+"\n"), series("drift_corrections_total", "} 1\n"),
			series("objects", "} 4\n"), series("ready_objects", "} 4\n"), // with the Namespace and the Secret
			series("certificate_expiry_timestamp_seconds", fmt.Sprintf(`,certificate="web"} %g`, float64(secretNamed("web").leaf().NotAfter.Unix()))),
			`platformbundle_api_requests_total{code="201",verb="apply"}`, `platformbundle_api_requests_total{code="200",verb="watch"}`,
			`leader_election_master_status{name="platformbundle-operator"} 1`,
		))
		exported := scrape()
		Expect(exported).NotTo(exportSeries(series("reason", `,reason="Progressing"`)))

		metricName := regexp.MustCompile(`\b(platformbundle|leader_election|process)_[a-z_]+`)
		manual := string(must(os.ReadFile(filepath.Join(corpus.RepoRoot(), "docs", "operations.md"))))
		for _, text := range []string{
			string(must(os.ReadFile(filepath.Join(operatorChart(), "files", "alerts.yaml")))),
			string(must(os.ReadFile(filepath.Join(operatorChart(), "files", "dashboard.json")))), manual,
		} {
			Expect(metricName.FindAllString(text, -1)).To(HaveEach(Satisfy(func(name string) bool {
				isOfFleets := strings.HasPrefix(name, "platformbundle_fleet_") // This cluster has none.
				return isOfFleets || regexp.MustCompile(`(?m)^(# TYPE )?`+name+`[{ ]`).MatchString(exported.Body)
			})))
		}
		for _, family := range regexp.MustCompile(`# TYPE (platformbundle_\w+)`).FindAllStringSubmatch(exported.Body, -1) {
			Expect(manual).To(ContainSubstring("`" + family[1] + "`"))
		}

		b.uninstall()
		Eventually(scrape).Should(And(exportSeries("platformbundle_build_info{"), HaveField("Body", Not(ContainSubstring(b.name())))))
	})
})
