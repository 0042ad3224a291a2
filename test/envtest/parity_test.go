package envtest_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/test/corpus"
)

var parityCharts = flag.String("parity", "", "compare the add-on charts whose archive matches this `regexp` with Helm")

// parityVariants have values that turn on what no add-on has by default: hooks that run, and a webhook that the chart
// renders only if lookup shows Helm's marks on it.
var parityVariants = []parityCase{
	{archive: "goldilocks-11.0.0.tgz", release: "goldilocks-vpa", values: "vpa: {enabled: true}"},
}

// The specs exist only with -parity, which `make test-parity` sets. The suite's own cluster is the operator's.
var _ = Describe("Beside Helm 4,", Label("parity"), Ordered, ContinueOnFailure, func() {
	if *parityCharts == "" {
		return
	}
	var ours, helms *testCluster
	BeforeAll(func() {
		corpus.Dir(GinkgoT())
		ours = cluster
		useNewCluster()
		cluster.killOperator()
		helms, cluster = cluster, ours
	})

	cases := selectParityCases(regexp.MustCompile(*parityCharts))
	if len(cases) == 0 {
		It("there are charts to compare", func() { Fail("no archive in addons/ matches " + *parityCharts) })
	}
	for _, c := range cases {
		It(c.String()+" has the same objects after install, upgrade and uninstall", func() {
			chart := c.prepare()
			rendered := chart.render()
			expectCallsOnlyToClusterIPs(rendered)

			var want lifecycle
			helms.visit(func() { want = chart.underHelm() })
			got := chart.asBundle()

			generated := findGenerated(rendered, chart.render())
			expectSame := func(got, want census) {
				GinkgoHelper()
				generated.mask(got).expectSameContent(generated.mask(allowAddedNewlines(want, got)))
			}
			By("comparing the installs")
			expectSame(got.installed, want.installed)
			generated.expectCertificatesToFit(got.installed)
			By("comparing the upgrades")
			expectSame(got.upgraded, want.upgraded)
			generated.expectCertificatesToFit(got.upgraded)
			generated.expectKept(got, want)
			Expect(got.recreated()).To(Equal(want.recreated()), "objects that the upgrade recreated")
			By("comparing the uninstalls")
			expectSame(allowProtectedObjects(got.left, want.left), want.left)
			Expect(got.jobs).To(Equal(want.jobs), "the Jobs that ran, hooks included")
		})
	}
})

// allowProtectedObjects: an uninstall keeps CRDs, Namespaces, volumes and claims, since deleting them destroys data.
// Helm deletes those that are templates.
func allowProtectedObjects(left, leftByHelm census) census {
	protected := left.since(leftByHelm).where(func(_ string, o *unstructured.Unstructured) bool {
		switch o.GetKind() {
		case "CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim":
			return true
		}
		return false
	})
	return left.since(protected)
}

// allowAddedNewlines: Helm 4.2 adds a newline to a `|+` scalar that ends a template. Helm 3 ends it with just one, and
// so does the operator, which would otherwise change what it has installed.
func allowAddedNewlines(helms, ours census) census {
	allowed := maps.Clone(helms)
	for path, o := range helms {
		if ours[path] == nil {
			continue
		}
		fields := stringFields(ours[path])
		allowed[path] = o.DeepCopy()
		replaceStrings(allowed[path].Object, fieldPrefix(o), func(field, value string) string {
			if strings.HasSuffix(value, "\n\n") && value == fields[field]+"\n" {
				return fields[field]
			}
			return value
		})
	}
	return allowed
}

// parityCase is an archive in the corpus's addons/. Its release, in a namespace of the same name, is by default named
// after the chart.
type parityCase struct{ archive, release, values string }

func (c parityCase) String() string {
	name := strings.TrimSuffix(c.archive, ".tgz")
	if c.values != "" {
		return name + " with " + c.values
	}
	return name
}

func selectParityCases(pattern *regexp.Regexp) []parityCase {
	var all, selected []parityCase
	entries, _ := os.ReadDir(filepath.Join(corpus.Path(), "addons")) // Without the folder, no chart is selected.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".tgz" {
			all = append(all, parityCase{archive: entry.Name()})
		}
	}
	for _, c := range append(all, parityVariants...) {
		if pattern.MatchString(c.archive) {
			selected = append(selected, c)
		}
	}
	return selected
}
