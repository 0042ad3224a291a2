// Package content is what one revision of a fleet holds: a bundle whose sources can no longer move, its overrides, and
// the data that is copied to members.
package content

import (
	"encoding/json"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/lastapplied"
	"github.com/platformbundle/operator/internal/model/release"
)

// Content is stored as JSON, and holds the data of Secrets.
type Content struct {
	// Bundle has exact versions, commits and digests.
	Bundle    v1alpha1.PlatformBundleSpec `json:"bundle"`
	Overrides []v1alpha1.FleetOverride    `json:"overrides,omitempty"`
	Copies    []Copy                      `json:"copies,omitempty"`
	// Operator is nil unless the hub installs it. Build leaves it for the caller to set.
	Operator *operator.Install `json:"operator,omitempty"`
	// Sources describes, by component, what the hub downloaded. It changes nothing for a member.
	Sources map[string]Download `json:"sources,omitempty"`
}

// Download is what a component's source delivered.
type Download struct {
	// Version is the version, tag or branch under which it was found, if any.
	Version string `json:"version,omitempty"`
	// Digest is that of the files at the source's path.
	Digest string `json:"digest"`
	// Size counts the manifests, templates or inputs among them.
	Size int `json:"size,omitempty"`
}

// Unpinned returns the part of a fleet's content that its spec settles, with the sources as they are written.
func Unpinned(fleet *v1alpha1.PlatformFleet) *Content {
	spec := lastapplied.FleetWithNulls(fleet).Spec
	// The list guards the fleet's own spec. In a member it would refuse a rollback to before an import.
	spec.Bundle.ImportedReleases = nil
	spec.Bundle.FleetAuthority = spec.Authority != nil
	return &Content{Bundle: spec.Bundle, Overrides: spec.Overrides}
}

// SpecDigest identifies the part of a fleet that its content is built from. It can change while the generation does
// not, as client-side apply keeps the nulls of values in an annotation.
func SpecDigest(fleet *v1alpha1.PlatformFleet) string {
	written := Unpinned(fleet)
	return digestOf(v1alpha1.PlatformFleetSpec{
		Clusters: v1alpha1.FleetClusters{Namespace: fleet.Spec.Clusters.Namespace},
		Bundle:   written.Bundle, Overrides: written.Overrides, Copy: fleet.Spec.Copy, Operator: fleet.Spec.Operator,
		ServiceAccountRef: fleet.Spec.ServiceAccountRef,
	})
}

// Digest identifies all that members get. It may be shown: it tells nothing about the data of copies.
func (c *Content) Digest() string {
	delivered := *c
	delivered.Sources = nil
	return digestOf(delivered)
}

func digestOf[T Content | []Copy | *operator.Install | v1alpha1.PlatformFleetSpec](value T) string {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return digest.Of(string(data))
}

// Versions lists, for history, the components whose version differs from that in before, which may be nil.
func (c *Content) Versions(before *Content) []v1alpha1.VersionChange {
	return history.Versions(before.outline(), c.outline())
}

// outline returns a release that has only the names and versions of the components.
func (c *Content) outline() *release.Release {
	if c == nil {
		return nil
	}
	var phase release.Phase
	for name, download := range c.Sources {
		phase.Components = append(phase.Components,
			&release.Component{Provenance: release.Provenance{Name: name, Version: download.Version}})
	}
	return &release.Release{Phases: []release.Phase{phase}}
}

// components returns those of a bundle, to be changed in place.
func components(spec *v1alpha1.PlatformBundleSpec) []*v1alpha1.Component {
	var all []*v1alpha1.Component
	for _, phase := range spec.Phases {
		for i := range phase.Components {
			all = append(all, &phase.Components[i])
		}
	}
	return all
}
