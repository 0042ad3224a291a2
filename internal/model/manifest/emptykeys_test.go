package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestANullInAMapOfStringsIsAnEmptyString(t *testing.T) {
	for in, want := range map[string]string{
		aConfigMap + named + "data: {a: null}, binaryData: {b: null}, immutable: null": aConfigMap + named +
			`data: {a: ""}, binaryData: {b: ""}`,
		aSecret + named + "data: {a: null}, stringData: {b: null}": aSecret + named + `data: {a: "", b: ""}`,
		aWidget + "metadata: {name: x, labels: {a: null}}, spec: {labels: {a: null}}": aWidget +
			`metadata: {name: x, labels: {a: ""}}, spec: {labels: {}}`,
		aPod + named + "spec: {nodeSelector: {a: null}, overhead: {cpu: null}, hostname: null}": aPod + named +
			`spec: {nodeSelector: {a: ""}, overhead: {}}`,
		aPod + named + "spec: {volumes: [{csi: {volumeAttributes: {a: null}}}], typo: {a: null}}": aPod + named +
			`spec: {volumes: [{csi: {volumeAttributes: {a: ""}}}], typo: {}}`,
	} {
		g := NewWithT(t)
		got, err := normalized(flow(t, in), manifest.Context{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(got.Fields()).To(Equal(flow(t, want)), in)
	}
}
