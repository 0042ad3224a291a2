package render

import (
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// plugins checks the configurations of generators, transformers or validators that the kustomization in dir uses.
func (s *pathCheck) plugins(place, dir string, documents []manifest.Parsed) {
	for _, document := range documents {
		for _, config := range objectsIn(document.Value) {
			switch kind := manifest.Text(config, "kind"); {
			case manifest.Text(config, "apiVersion") != "builtin":
				s.refuse("%s configures the plugin %q, which would run a program or a container and is refused; "+
					"use kustomize's built-in plugins, or commit the output of kustomize build",
					place, fault.Clip(kind, 100))
			case kind == "HelmChartInflationGenerator":
				s.refuse("%s configures %s, %s", place, kind, useHelmSource)
			default:
				s.followAll(place, dir, pluginReferences(config))
			}
		}
	}
}
