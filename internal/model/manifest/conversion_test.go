package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestConversionOf(t *testing.T) {
	g := NewWithT(t)
	for client, want := range map[string]string{
		`url: "https://example.com", caBundle: eA==`:            `{"url":"https://example.com","service":null}`,
		"service: {namespace: ns, name: web}":                   `{"url":null,"service":{"namespace":"ns","name":"web","path":null,"port":443}}`,
		"service: {namespace: ns, name: web, path: /, port: 1}": `{"url":null,"service":{"namespace":"ns","name":"web","path":"/","port":1}}`,
	} {
		crd := flow(t, aCRD+"spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {"+client+"}}}}")
		g.Expect(manifest.ConversionOf(crd)).To(MatchJSON(
			`{"spec":{"conversion":{"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],"clientConfig":` + want + `}}}}`))
	}
	g.Expect(manifest.ConversionOf(flow(t, aCRD+"spec: {conversion: {strategy: None}}"))).To(BeEmpty())
}

func TestNormalizeSettlesAConversion(t *testing.T) {
	const webhook = "webhook: {conversionReviewVersions: [v1]}"
	settled := func(kind, conversion string) (*manifest.Object, error) {
		return normalized(flow(t, kind+named+"spec: {group: g, conversion: {"+conversion+"}}"), manifest.Context{})
	}
	g := NewWithT(t)
	for name, c := range map[string]struct{ kind, conversion, want string }{
		"the default is dropped": {aCRD, "strategy: None", ""},
		"so is an empty one":     {aCRD, "webhook: {}", ""},
		"a webhook is used":      {aCRD, webhook, "conversion: {strategy: Webhook, " + webhook + "}"},
		"a typing mistake stays": {aCRD, "strategy: Hook", "conversion: {strategy: Hook}"},
		"another kind":           {aWidget, "strategy: None", "conversion: {strategy: None}"},
	} {
		object, err := settled(c.kind, c.conversion)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(manifest.Map(object.Fields(), "spec")).To(Equal(flow(t, "group: g, "+c.want)), name)
	}
	g.Expect(settled(aCRD, "strategy: None, "+webhook)).Error().To(MatchError(ContainSubstring("has a webhook and the strategy None")))
}
