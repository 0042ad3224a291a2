package order_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

var certificateSecret = manifest.NewID(manifest.Secret, "ns", "tls")

// planWith adds a certificate for the Secret ns/tls, to the component that it names or else to the spec.
func (ps phases) planWith(t *testing.T, certificate release.Certificate) *order.Plan {
	t.Helper()
	r := ps.release(t)
	certificate.Secret = certificateSecret
	if owner := r.ByName()[certificate.Component]; owner != nil {
		owner.Certificates = []release.Certificate{certificate}
	} else {
		r.Certificates = []release.Certificate{certificate}
	}
	p, faults := build(r)
	NewWithT(t).Expect(faults).To(BeEmpty())
	return p
}

func TestWhereACertificateGoes(t *testing.T) {
	elsewhere := []component{of("a", configMap("other/c", ""))}
	for name, c := range map[string]struct {
		phases      phases
		owner, want string
	}{
		"to the first object in its namespace": {phases{elsewhere, {of("b", server)}, {of("c", service)}}, "", "p1 b"},
		"to a component in its namespace":      {phases{elsewhere, {{name: "b", namespace: "ns"}}}, "", "p1 b"},
		"to its Namespace":                     {phases{elsewhere, {of("b", namespace(""))}}, "", "p1 b"},
		"to the start, if nothing is there":    {phases{elsewhere, {of("b", crd)}}, "", "p0 a"},
		"to the component that brings it":      {phases{{of("a", server)}, {of("b", crd)}}, "b", "p1 b"},
		"to the Secret that it replaces":       {phases{{of("a", server)}, {of("b", object("v1", "Secret", "ns/tls", ""))}}, "", "p1 b"},
	} {
		step := c.phases.planWith(t, release.Certificate{Component: c.owner}).Steps[certificateSecret]
		NewWithT(t).Expect(fmt.Sprintf("p%d %s", step.Phase, step.Component)).To(Equal(c.want), name)
		NewWithT(t).Expect(step.Certificate).To(HaveField("Secret", certificateSecret), name)
	}
}

func TestACertificatesSecretHasNoData(t *testing.T) {
	for name, c := range map[string]struct {
		certificate    release.Certificate
		declared, want string
	}{
		"a server's": {release.Certificate{}, service, "metadata: {namespace: ns, name: tls}, type: kubernetes.io/tls"},
		"a mesh's":   {release.Certificate{Mesh: true}, service, "metadata: {namespace: ns, name: tls}, type: Opaque"},
		"a declared one keeps its type and metadata": {
			release.Certificate{Labels: map[string]string{"c": "d"}, Annotations: map[string]string{"e": "f"}},
			"{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: tls, labels: {a: b}}, immutable: true, data: {key: eA==}}",
			"metadata: {namespace: ns, name: tls, labels: {a: b, c: d}, annotations: {e: f}}",
		},
	} {
		step := phases{{of("a", c.declared)}}.planWith(t, c.certificate).Steps[certificateSecret]
		NewWithT(t).Expect(step.JSON).To(MatchYAML("{apiVersion: v1, kind: Secret, "+c.want+"}"), name)
	}
}

func TestWorkloadsNeedTheCertificatesOfTheirNamespace(t *testing.T) {
	g := NewWithT(t)
	p := phases{
		{of("a", server, service, deployment("other/stranger", "app", ""))}, {of("b", deployment("ns/later", "app", ""))},
	}.planWith(t, release.Certificate{})
	g.Expect(needs(p)).To(Equal([]string{"server after tls"}))
	g.Expect(p.Steps).To(HaveKeyWithValue(manifest.NewID(manifest.Namespace, "", "ns"), HaveField("Position.Phase", 0)))
}
