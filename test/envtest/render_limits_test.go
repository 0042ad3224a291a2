package envtest_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Hostile sources", func() {
	// They run concurrently, since the loop alone takes its 30 seconds.
	It("each fail their own bundle by naming a limit, within the container's memory, while another bundle converges", long, func() {
		const containerLimit = 2 << 30
		peak := capOperatorMemory(containerLimit)

		const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hostile}\n"
		aliases := head + "a0: &a0 [x]\n"
		for i := 1; i < 12; i++ {
			aliases += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
		}
		server := newServer()
		download := func(file string, content []byte) v1alpha1.Component {
			return fromURL("app", server.Put(file, content))
		}
		var schemaFetches atomic.Int32
		schemaServer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { schemaFetches.Add(1) }))
		DeferCleanup(schemaServer.Close)
		schemaFile := filepath.Join(GinkgoT().TempDir(), "schema.json")
		Expect(os.WriteFile(schemaFile, []byte("false"), 0o600)).To(Succeed())
		referringTo := func(target string) v1alpha1.Component {
			dir := chartDir(manifests(configMap(uniqueName("referring"), "a")))
			Expect(os.WriteFile(filepath.Join(dir, "values.schema.json"), fmt.Appendf(nil, `{"$ref": %q}`, target), 0o600)).To(Succeed())
			return fromChartDir("app", dir)
		}

		const malformed, failed = v1alpha1.ReasonManifestInvalid, v1alpha1.ReasonRenderFailed
		tiny := []byte("---\n" + head)
		hostile := []struct {
			component v1alpha1.Component
			reason    v1alpha1.Reason
			limit     string
		}{
			{fromTemplate("app", `{{ range 1000000000000 }}{{ end }}`), failed, "limit of 30s"},
			{inlineText("app", aliases), malformed, "limit of 100 times its size"},
			{inlineText("app", head+"a: "+strings.Repeat("[", 20_000)), malformed, "limit of 256 levels"},
			{download("/tiny.yaml", bytes.Repeat(tiny, 128<<20/len(tiny))), malformed, "limit of 50000"},
			{download("/giant.yaml", append([]byte(head+"a: ["), bytes.Repeat([]byte("a,"), 20<<20)...)), malformed, "limit of 32 MiB"},
			{fromTemplate("app", "{{ range 50001 }}\n---\n"+head+"{{ end }}"), malformed, "limit of 50000"},
			{fromTemplate("app", `{{ define "r" }}{{ include "r" . }}{{ end }}{{ include "r" . }}`), failed, "limit of 1000"},
			{withValues(fromTemplate("app", `{{ tpl .Values.again . }}`), `again: "{{ tpl .Values.again . }}"`), failed, "limit of 32 MiB of stack"},
			{fromTemplate("app", `{{ repeat 70000000 "x" }}`), failed, "limit of 64 MiB"},
			// On a busy machine its time runs out before its memory.
			{fromTemplate("app", `{{ range 1000000 }}{{ repeat 1000000 "x" }}{{ end }}`), failed, "the limit of"},
		}
		bundles := make([]bundle, len(hostile))
		for i, h := range hostile {
			bundles[i] = submit(h.component)
		}

		healthy := install(fromTemplate("app", reporting(`"first"`)))
		for _, target := range []string{schemaServer.URL, "file://" + schemaFile} {
			Expect(install(referringTo(target)).warnings()).To(mention("are not checked"))
		}
		for i, h := range hostile {
			bundles[i].awaitStalled(h.reason, h.limit)
		}
		healthy.upgrade(fromTemplate("app", reporting(`"second"`)))
		Expect(report()).To(haveMode("second"))
		Expect(configMapNamed("hostile")).NotTo(exist())
		Expect(schemaFetches.Load()).To(BeZero())
		Expect(cluster.operatorCrashed()).To(BeFalse())
		AddReportEntry("peak MiB", peak()>>20, ReportEntryVisibilityFailureOrVerbose)
		Expect(peak()).To(And(BeNumerically(">", 128<<20), BeNumerically("<", containerLimit)))
	})
})
