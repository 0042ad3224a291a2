package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Pin downloads and verifies a source. It returns the source with its versions, commit and digests written out, so
// that it gives this artifact or an error, wherever and whenever it is fetched.
func (s *Session) Pin(ctx context.Context, request Request) (v1alpha1.Source, *Artifact, error) {
	resolved, err := s.Resolve(ctx, request)
	if err != nil {
		return v1alpha1.Source{}, nil, err
	}
	artifact, err := resolved.Fetch(ctx)
	if err != nil {
		return v1alpha1.Source{}, nil, err
	}
	pinned := *request.Source.DeepCopy()
	pinned.Dependencies = slices.Clone(artifact.dependencies)
	switch {
	case pinned.Helm != nil:
		pinned.Helm.Version, pinned.Helm.Digest = resolved.Version, artifact.delivered
	case pinned.HTTP != nil:
		pinned.HTTP.SHA256 = strings.TrimPrefix(artifact.delivered, "sha256:")
	case pinned.OCI != nil:
		pinned.OCI.Tag, pinned.OCI.Semver, pinned.OCI.Digest = "", "", resolved.Revision
	case pinned.Git != nil:
		pinned.Git.Branch, pinned.Git.Tag, pinned.Git.Semver, pinned.Git.Commit = "", "", "", resolved.Revision
	}
	return pinned, artifact, nil
}

// chartDigest returns the digest that a helm source demands, if any.
func (r *Resolution) chartDigest() checksum {
	return checksum{hex: r.request.Source.Helm.Digest, remedy: func(string) string {
		return "the version may have been published again: check the chart, then correct digest"
	}}
}

// holdToDigest makes a chart that was looked up in a registry, with the outcome lookUp, the one that the source's
// digest names. The registry still has that when its tag has moved or gone.
func (r *Resolution) holdToDigest(ctx context.Context, repo *registry, version string, lookUp error) error {
	sum := r.chartDigest()
	if sum.hex == "" || lookUp == nil && r.Revision == sum.digest() {
		return lookUp
	}
	tagged := r.Revision
	err := r.resolveReference(ctx, repo, sum.digest())
	switch {
	case err != nil && (lookUp != nil || !isLasting(err)):
		return cmp.Or(lookUp, err)
	case err != nil:
		return fault.Invalidf(v1alpha1.ReasonChecksumMismatch, "%s at %s has the digest %s, not the expected %s; %s",
			repo.endpoint.place, version, tagged, sum.digest(), sum.remedy(tagged))
	}
	r.Version = version
	r.demand(func(chart *content) error {
		// A new version with a forgotten old digest must not install the old chart.
		own, _ := readChartFile(chart.files.below(chart.files.wrapper()), ChartFile)
		if _, admitted := pickVersion([]string{own.Version}, version); !admitted {
			return fault.Invalidf(v1alpha1.ReasonChecksumMismatch,
				"%s has version %s at the digest %s, not %s; correct digest or version",
				repo.endpoint.place, fault.Clip(own.Version, maxVersionBytes), sum.digest(), version)
		}
		return nil
	})
	return nil
}

// dependencySources returns the pinned dependencies of a source as sources, which name their repositories.
func dependencySources(s v1alpha1.Source) []v1alpha1.Source {
	sources := make([]v1alpha1.Source, len(s.Dependencies))
	for i, d := range s.Dependencies {
		sources[i] = v1alpha1.Source{Helm: &d.HelmSource, SecretRef: d.SecretRef, Identity: d.Identity}
	}
	return sources
}

// pinnedIn returns the version to ask for, and its digest if the source pins the dependency. Of several pins that a
// range admits, the highest is the one that it resolved to.
func (d dependency) pinnedIn(s v1alpha1.Source) (version, digest string) {
	pins := slices.DeleteFunc(dependencySources(s), func(pin v1alpha1.Source) bool {
		_, named := repositoryOf(pin, d)
		return !named || pin.Helm.Chart != d.Name
	})
	versions := make([]string, len(pins))
	for i, pin := range pins {
		versions[i] = pin.Helm.Version
	}
	wanted := cmp.Or(d.Version, "*")
	if i, found := pickVersion(versions, wanted); found {
		return versions[i], pins[i].Helm.Digest
	}
	return wanted, ""
}

// noteDependency records a chart that was downloaded to complete another.
func (a *assembly) noteDependency(asked v1alpha1.Source, version string, chart *content) {
	pin := v1alpha1.ChartDependency{HelmSource: *asked.Helm, SecretRef: asked.SecretRef, Identity: asked.Identity}
	pin.Version, pin.Digest = version, chart.digest
	known := slices.ContainsFunc(a.downloaded, func(d v1alpha1.ChartDependency) bool {
		return d.HelmSource == pin.HelmSource
	})
	if !known {
		a.downloaded = append(a.downloaded, pin)
	}
}
