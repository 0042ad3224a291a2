package envtest_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
	"github.com/platformbundle/operator/test/corpus"
)

// parityChart is a chart at its own version and at a higher one.
type parityChart struct {
	release, values string
	first, next     chartEdition
}

// chartEdition is one version of a chart, as Helm and as a bundle take it.
type chartEdition struct {
	path      string
	component v1alpha1.Component
}

var chartVersionLine = regexp.MustCompile(`(?m)^version:.*$`)

// prepare makes a copy of the chart that differs only in its version, and publishes both.
func (c parityCase) prepare() parityChart {
	GinkgoHelper()
	original := must(os.ReadFile(filepath.Join(corpus.Dir(GinkgoT()), "addons", c.archive)))
	files := chartrepo.Files{}
	for _, file := range must(loader.LoadArchiveFiles(bytes.NewReader(original))) {
		files[file.Name] = string(file.Data)
	}
	chartfile := files[chartutil.ChartfileName]
	metadata := must(chartutil.LoadChartfile(fileHolding(chartfile)))
	higher := semver.MustParse(metadata.Version).IncMinor().String()
	files[chartutil.ChartfileName] = chartVersionLine.ReplaceAllString(chartfile, "version: "+higher)

	release, values, server := cmp.Or(c.release, metadata.Name), cmp.Or(c.values, "{}"), newServer()
	publish := func(version string, archive []byte) chartEdition {
		path := filepath.Join(GinkgoT().TempDir(), "chart.tgz")
		Expect(os.WriteFile(path, archive, 0o600)).To(Succeed())
		Expect(server.AddArchive(archive)).To(Succeed())
		published := inNamespace(release, fromRepository(release, server.URL, metadata.Name, version))
		return chartEdition{path: path, component: withValues(published, values)}
	}
	return parityChart{
		release: release, values: fileHolding(values),
		first: publish(metadata.Version, original), next: publish(higher, files.In(metadata.Name).TarGz()),
	}
}

// helm keeps Helm from the values schema, whose remote references it would fetch.
func (c parityChart) helm(command string, edition chartEdition, flags ...string) string {
	GinkgoHelper()
	args := []string{command, c.release, edition.path, "--values", c.values, "--skip-schema-validation"}
	return helm4.run(c.release, append(args, flags...)...)
}

// render returns the documents that Helm makes of the chart without a cluster.
func (c parityChart) render() []string {
	GinkgoHelper()
	kubernetes := must(cluster.discovery.ServerVersion()).GitVersion
	output := c.helm("template", c.first, "--include-crds", "--kube-version", kubernetes)
	return strings.Split("\n"+output, "\n---\n")[1:] // Warnings come first.
}

var mayNameAnAddress = regexp.MustCompile(`clientConfig|ExternalName`)

// expectCallsOnlyToClusterIPs stops a chart that would have the API server call an address off loopback.
func expectCallsOnlyToClusterIPs(documents []string) {
	GinkgoHelper()
	for _, document := range documents {
		if !mayNameAnAddress.MatchString(document) {
			continue
		}
		o := parseObject("%s", document)
		for field := range stringFields(o.manifest) {
			Expect(field).NotTo(Or(HaveSuffix("/clientConfig/url"), HaveSuffix(" /spec/externalName")))
		}
	}
}

// lifecycle holds the objects that a chart had in a cluster after each step, and the Jobs that were started.
type lifecycle struct {
	installed, upgraded, left census
	jobs                      []string
}

func (l lifecycle) recreated() []string {
	return l.upgraded.where(func(path string, o *unstructured.Unstructured) bool {
		return l.installed[path] != nil && l.installed[path].GetUID() != o.GetUID()
	}).paths()
}

// underHelm applies on the client's side, as Helm 3 does and as the charts were written for.
func (c parityChart) underHelm() lifecycle {
	GinkgoHelper()
	return observeLifecycle(
		func() { c.helm("install", c.first, "--server-side=false", "--create-namespace") },
		func() { c.helm("upgrade", c.next, "--server-side=false") },
		func() { helm4.run(c.release, "uninstall", c.release) },
	)
}

// asBundle also expects silence after the install and the upgrade, and then from a new operator.
func (c parityChart) asBundle() lifecycle {
	GinkgoHelper()
	var b bundle
	return observeLifecycle(
		func() {
			b = submit(c.first.component)
			b.awaitReadyUnlessStalled()
			b.expectIdleReconcile()
		},
		func() {
			b.change(c.next.component)
			b.awaitReadyUnlessStalled()
			b.expectIdleReconcile()
			forgetRequests()
			cluster.restartOperator()
			b.reconcile()
			expectOnlyWrite(b.path() + "/status")
			Expect(b.outcomes()).To(HaveEach(v1alpha1.OutcomeSucceeded))
		},
		func() {
			b.uninstall()
			Expect(b.stateSecrets()).To(BeEmpty())
		},
	)
}

// awaitReadyUnlessStalled fails at once on a bundle that needs a person.
func (b bundle) awaitReadyUnlessStalled() {
	GinkgoHelper()
	Eventually(b.verdict).Should(Or(HaveField("Ready", true), HaveField("Stalled", true)))
	Expect(b.verdict(Default)).To(HaveField("Ready", true))
}

// observeLifecycle takes a census after each step. When the spec ends, it deletes all that is left but Namespaces, so
// that the next chart meets none of this one's CRDs.
func observeLifecycle(install, upgrade, uninstall func()) lifecycle {
	GinkgoHelper()
	here, before, jobs := cluster, takeCensus(), startJobLog()
	var l lifecycle
	made := func() census {
		return takeCensus().since(before).where(func(_ string, o *unstructured.Unstructured) bool {
			return o.GetDeletionTimestamp() == nil
		})
	}
	DeferCleanup(here.visit, func() {
		if l.left == nil {
			l.left = made()
		}
		l.left.discard()
	})
	install()
	l.installed = made()
	upgrade()
	l.upgraded = made()
	uninstall()
	l.left, l.jobs = made(), jobs.started()
	return l
}

func (c census) discard() {
	GinkgoHelper()
	doomed := c.where(func(_ string, o *unstructured.Unstructured) bool { return o.GetKind() != "Namespace" })
	for _, o := range doomed {
		Expect(ignoreAbsent(cluster.Delete(ctx, o))).To(Succeed())
	}
	for _, o := range doomed {
		Eventually(object{o}).Should(beGone())
	}
}

// visit makes c the current cluster during a call.
func (c *testCluster) visit(call func()) {
	previous := cluster
	defer func() { cluster = previous }()
	cluster = c
	call()
}
