package apply

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
)

func TestLayOver(t *testing.T) {
	const (
		webhooks = "apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, "
		api      = "apiVersion: apiregistration.k8s.io/v1, kind: APIService, "
		crd      = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
	)
	rootsAt := func(key string) Overlay { return Overlay{CABundles: map[string][]byte{key: []byte("roots")}} }
	for name, c := range map[string]struct {
		overlay            Overlay
		kind, before, want string
	}{
		"a Secret's data is replaced": {
			Overlay{Data: map[string][]byte{"ca.crt": []byte("roots")}}, "apiVersion: v1, kind: Secret, ", "data: {old: eA==}", "data: {ca.crt: cm9vdHM=}",
		},
		"only the webhook named": {
			rootsAt("a/caBundle"), webhooks,
			"webhooks: [{name: a, clientConfig: {caBundle: old}}, {name: b, clientConfig: {caBundle: old}}]",
			"webhooks: [{name: a, clientConfig: {caBundle: cm9vdHM=}}, {name: b, clientConfig: {caBundle: old}}]",
		},
		"a conversion webhook": {
			rootsAt("/caBundle"), crd, "spec: {conversion: {webhook: {clientConfig: {}}}}", "spec: {conversion: {webhook: {clientConfig: {caBundle: cm9vdHM=}}}}",
		},
		"an APIService is verified": {
			rootsAt("/caBundle"), api, "spec: {insecureSkipTLSVerify: true}", "spec: {insecureSkipTLSVerify: false, caBundle: cm9vdHM=}",
		},
		"an APIService with no CA is not": {Overlay{}, api, "spec: {insecureSkipTLSVerify: true}", "spec: {insecureSkipTLSVerify: true}"},
	} {
		g, object := NewWithT(t), flowFields(t, c.kind+c.before)
		c.overlay.layOver(object)
		g.Expect(json.Marshal(object)).To(MatchYAML("{"+c.kind+c.want+"}"), name)
	}
}

// The digest is stored, so a change of it would have every certificate and caBundle written again.
func TestOverlayDigest(t *testing.T) {
	g, content := NewWithT(t), map[string][]byte{"k": []byte("v")}
	g.Expect(Overlay{Data: map[string][]byte{}}.Digest()).To(BeEmpty())
	g.Expect(Overlay{Data: content}.Digest()).To(Equal("e1455bceac2ee28ea8c4a90ced9aa1e3"))
	g.Expect(Overlay{CABundles: content}.Digest()).To(Equal("d4a94b4e1da15a83a64d2ddd0771ec2c"))
}
