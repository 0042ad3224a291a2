package manifest

import (
	"slices"
	"strings"
)

// APIs lists the served versions as charts ask for them: as group/version, and as group/version/Kind.
func (d *Definition) APIs() (apis []string) {
	for _, version := range d.Served {
		groupVersion := d.Kind.Group + "/" + version
		apis = append(apis, groupVersion, groupVersion+"/"+d.Kind.Kind)
	}
	return apis
}

// HasAPI reports whether apis has the wanted one. A group with a trailing slash stands for any of its versions.
func HasAPI(apis []string, wanted string) bool {
	if !strings.HasSuffix(wanted, "/") {
		return slices.Contains(apis, wanted)
	}
	return slices.ContainsFunc(apis, func(api string) bool { return strings.HasPrefix(api, wanted) })
}

// GroupOfAPI returns the group of an API that a chart asks for.
func GroupOfAPI(api string) string {
	group, _, _ := strings.Cut(api, "/")
	return group
}
