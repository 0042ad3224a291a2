package apiconvert

import "github.com/platformbundle/operator/internal/model/manifest"

func restructureBackends(c *conversion) {
	restructureBackend(manifest.Map(c.spec(), "backend"))
	move(c.spec(), "backend", "defaultBackend")
	for _, path := range ingressPaths(c.spec()) {
		restructureBackend(manifest.Map(path, "backend"))
	}
}

func restructureBackend(backend manifest.Fields) {
	move(backend, "serviceName", "service", "name")
	if _, named := backend["servicePort"].(string); named {
		move(backend, "servicePort", "service", "port", "name")
	} else {
		move(backend, "servicePort", "service", "port", "number")
	}
}

// keepPathType writes out the old default, as v1 has none.
func keepPathType(c *conversion) {
	for _, path := range ingressPaths(c.spec()) {
		fill(path, "ImplementationSpecific", "pathType")
	}
}

func ingressPaths(spec manifest.Fields) []manifest.Fields {
	var paths []manifest.Fields
	for _, host := range manifest.Maps(spec, "rules") {
		paths = append(paths, manifest.Maps(host, "http", "paths")...)
	}
	return paths
}
