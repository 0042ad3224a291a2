package manifest

import "regexp"

var crdsDir = regexp.MustCompile(`^[^/]+(/charts/[^/]+)*/crds/`)

// InCRDsDir reports whether an object of a chart comes from its crds/, or a sub-chart's. Helm installs those before
// any hook, ignores their hook annotations, and leaves them out of the release's manifest.
func (o Origin) InCRDsDir() bool { return crdsDir.MatchString(o.File) }
