package order

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// addCertificates gives each certificate's Secret a step. The step has no data: that is laid over it at apply time.
func (p *Plan) addCertificates(r *release.Release) {
	p.Certificates = r.AllCertificates()
	for i := range p.Certificates {
		certificate := &p.Certificates[i]
		step := p.Steps[certificate.Secret]
		if step == nil {
			phase, component := homeOf(r, certificate.Component, certificate.Secret.Namespace)
			step = p.add(phase, component, emptySecret(certificate, nil))
			p.Steps[certificate.Secret] = step
		} else {
			step.Object = emptySecret(certificate, step.Object)
		}
		step.Certificate = certificate
	}
}

// homeOf returns the named component or, with no name, the first that uses a namespace, or else the first.
func homeOf(r *release.Release, name, namespace string) (phase int, component string) {
	inNamespace := func(o *manifest.Object) bool {
		return o.ID.Namespace == namespace || o.ID == manifest.NewID(manifest.Namespace, "", namespace)
	}
	for phase, c := range r.Components() {
		if c.Name == name || name == "" && (c.Namespace == namespace || slices.ContainsFunc(c.Objects, inNamespace)) {
			return phase, c.Name
		}
	}
	return 0, r.Phases[0].Components[0].Name
}

// emptySecret keeps the metadata and the type of a Secret that a component declares, since a type cannot change.
func emptySecret(certificate *release.Certificate, declared *manifest.Object) *manifest.Object {
	var origin manifest.Origin
	metadata := manifest.Fields{"namespace": certificate.Secret.Namespace, "name": certificate.Secret.Name}
	fields := manifest.Fields{
		"apiVersion": "v1", "kind": manifest.Secret.Kind, "metadata": metadata, "type": string(corev1.SecretTypeTLS),
	}
	switch {
	case declared != nil:
		origin, fields = declared.Origin, declared.Fields()
		metadata = manifest.Map(fields, "metadata")
		delete(fields, "data")
		delete(fields, "immutable")
	case certificate.Mesh:
		fields["type"] = string(corev1.SecretTypeOpaque)
	}
	addMetadata(metadata, certificate.Labels, certificate.Annotations)
	object, _ := manifest.NewObject(origin, fields) // It was decoded from JSON.
	return object
}

// needCertificates puts a workload behind the certificates of its namespace. It may read them without mounting them,
// and istiod makes itself another root if it starts before its own is there.
func (l linker) needCertificates(step *Step) {
	for _, certificate := range l.plan.Certificates {
		if certificate.Secret.Namespace == step.ID.Namespace {
			need(step, l.plan.Steps[certificate.Secret], "")
		}
	}
}
