package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestCallerOfFindsSites(t *testing.T) {
	web, unnamed := manifest.NewID(manifest.Service, "ns", "web"), manifest.NewID(manifest.Service, "", "")
	for object, want := range map[string][]manifest.Site{
		anAPI + "spec: {service: {namespace: ns, name: web, port: 8443}}": {{Key: "/caBundle", Service: web, Host: "web.ns.svc", Port: 8443}},
		aCRD + "spec: {conversion: {webhook: {clientConfig: {service: {namespace: ns, name: web}}}}}": {
			{Key: "/caBundle", Service: web, Host: "web.ns.svc", Port: 443},
		},
		aValidation + `webhooks: [{name: a, clientConfig: {url: "https://example.com/a"}}, {name: broken, clientConfig: {url: "::"}},
  {name: b, clientConfig: {url: "https://[2001:db8::1]:9443"}}]`: {
			{Key: "a/caBundle", Service: unnamed, Host: "example.com", Port: 443}, {Key: "b/caBundle", Service: unnamed, Host: "2001:db8::1", Port: 9443},
		},
		anAPI + "spec: {group: local}":                          nil,
		aWidget + "spec: {service: {namespace: ns, name: web}}": nil,
	} {
		NewWithT(t).Expect(manifest.CallerOf(flow(t, object)).Sites).To(Equal(want), object)
	}
}

func TestCallerOfNamesTheInjector(t *testing.T) {
	const (
		webhook = aValidation + "webhooks: [{name: a, clientConfig: {service: {namespace: ns, name: web}}}], "
		api     = anAPI + "spec: {service: {namespace: ns, name: web}}, "
	)
	for object, want := range map[string]string{
		api + "metadata: {annotations: {cert-manager.io/inject-ca-from: ns/web}}":           "cainjector",
		webhook + `metadata: {annotations: {cert-manager.io/inject-apiserver-ca: "false"}}`: "",
		aCRD + "metadata: {annotations: {cert-manager.io/inject-ca-from: ns/web}}":          "",
		webhook + "metadata: {labels: {istio.io/rev: default}}":                             "istiod",
		api + "metadata: {labels: {istio.io/rev: default}}":                                 "",
	} {
		NewWithT(t).Expect(manifest.CallerOf(flow(t, object)).Injector).To(Equal(want), object)
	}
}
