package order

import (
	"bytes"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	// The first phase may have handed all of its components to another bundle.
	phase = slices.IndexFunc(r.Phases, func(p release.Phase) bool { return len(p.Components) > 0 })
	if phase < 0 {
		return 0, ""
	}
	return phase, r.Phases[phase].Components[0].Name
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

// CertManagerCertificate is the kind that asks cert-manager for a Secret.
var CertManagerCertificate = schema.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}

// SecretOf returns the Secret that cert-manager writes for a Certificate.
func SecretOf(certificate *manifest.Object) manifest.ID {
	name := manifest.Text(certificate.Fields(), "spec", "secretName")
	return manifest.NewID(manifest.Secret, certificate.ID.Namespace, name)
}

// LeavesToCertManager reports whether one of the plan's Certificates has cert-manager write a Secret.
// The plan may be nil.
func (p *Plan) LeavesToCertManager(secret manifest.ID) bool {
	if p == nil || !secret.Is(manifest.Secret) {
		return false
	}
	for id, step := range p.Steps {
		if id.Is(CertManagerCertificate) && id.Namespace == secret.Namespace && SecretOf(step.Object) == secret {
			return true
		}
	}
	return false
}

// TakesFromCertManager reports whether the operator is to issue a Secret that cert-manager has issued for the named
// Certificate, which the bundle still holds and is about to prune.
func (p *Plan) TakesFromCertManager(secret manifest.ID, issuedFor string, holds func(manifest.ID) bool) bool {
	step, certificate := p.Steps[secret], manifest.NewID(CertManagerCertificate, secret.Namespace, issuedFor)
	return issuedFor != "" && step != nil && step.Certificate != nil && !step.Certificate.Mesh &&
		p.Steps[certificate] == nil && holds(certificate)
}

// The ConfigMap in which istiod hands out its roots, and the variable that gives it another name.
const (
	defaultRootConfigMap  = "istio-ca-root-cert"
	rootConfigMapVariable = "PILOT_CA_CERT_CONFIGMAP"
)

// RootConfigMap returns the ConfigMap that shows the roots of the istiod which mounts a Secret.
func (p *Plan) RootConfigMap(secret manifest.ID) manifest.ID {
	for step := range p.InOrder() {
		if step.Pod == nil || !slices.Contains(step.Uses, secret) {
			continue
		}
		if name := variableOf(step.Object, rootConfigMapVariable); name != "" {
			return manifest.NewID(manifest.ConfigMap, secret.Namespace, name)
		}
	}
	return manifest.NewID(manifest.ConfigMap, secret.Namespace, defaultRootConfigMap)
}

// variableOf returns the value that a workload gives to a variable of its environment, or "".
func variableOf(workload *manifest.Object, name string) string {
	if !bytes.Contains(workload.JSON, []byte(name)) {
		return "" // This spares each pass the decoding.
	}
	for _, container := range manifest.Maps(manifest.PodTemplate(workload.Fields()), "spec", "containers") {
		for _, variable := range manifest.Maps(container, "env") {
			if manifest.Text(variable, "name") == name {
				return manifest.Text(variable, "value")
			}
		}
	}
	return ""
}
