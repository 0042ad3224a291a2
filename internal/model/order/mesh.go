package order

import (
	"bytes"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// The ConfigMap in which istiod hands out its roots, and the variable that gives it another name.
const (
	defaultRootConfigMap  = "istio-ca-root-cert"
	rootConfigMapVariable = "PILOT_CA_CERT_CONFIGMAP"
)

// RootConfigMap returns the ConfigMap that shows the roots of the istiod which mounts a Secret.
func (p *Plan) RootConfigMap(secret manifest.ID) manifest.ID {
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			if step.Pod == nil || !slices.Contains(step.Uses, secret) {
				continue
			}
			if name := variableOf(step.Object, rootConfigMapVariable); name != "" {
				return manifest.NewID(manifest.ConfigMap, secret.Namespace, name)
			}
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
