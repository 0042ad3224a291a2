package source

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"oras.land/oras-go/v2/errdef"
)

func (r *Resolution) resolveRegistryChart(ctx context.Context, credentials *secret) error {
	source := r.request.Source.Helm
	repo, err := r.registry(ctx, strings.TrimSuffix(source.Repo, "/")+"/"+source.Chart, credentials)
	if err != nil {
		return err
	}
	err = r.resolveVersion(ctx, repo, source.Version)
	if err := r.holdToDigest(ctx, repo, source.Version, err); err != nil {
		return err
	}
	r.demand((*content).requireChart)
	return nil
}

// pullListed returns the chart of an index's entry whose URL is that of a registry, as Bitnami's are.
func (r *Resolution) pullListed(ctx context.Context, e endpoint, ref string, entry chartVersion) (*content, error) {
	repo, err := r.registryAt(ctx, e)
	if err != nil {
		return nil, err
	}
	listed := &Resolution{session: r.session, request: r.request}
	err = listed.resolveReference(ctx, repo, cmp.Or(ref, entry.Version))
	if err := listed.holdToDigest(ctx, repo, entry.Version, err); err != nil {
		return nil, err
	}
	listed.Version = entry.Version
	listed.demand((*content).requireChart)
	chart, err := listed.load(ctx)
	// No rule says whether such an entry has the digest of the manifest or that of the archive.
	sum := entry.checksum(e.named)
	if err == nil && r.chartDigest().hex == "" && sum.digest() != chart.digest {
		err = sum.check(e.place, chart.archive)
	}
	return chart, err
}

func (r *Resolution) resolveArtifact(ctx context.Context, credentials *secret) error {
	source := r.request.Source.OCI
	repo, err := r.registry(ctx, source.URL, credentials)
	if err != nil {
		return err
	}
	if source.Semver != "" {
		return r.resolveVersion(ctx, repo, source.Semver)
	}
	return r.resolveReference(ctx, repo, cmp.Or(source.Digest, source.Tag, "latest"))
}

// resolveVersion looks up a version or a range.
func (r *Resolution) resolveVersion(ctx context.Context, repo *registry, wanted string) error {
	return r.resolveIn(ctx, repo, "version "+wanted, func() (target, error) { return repo.findVersion(ctx, wanted) })
}

// resolveReference looks up a tag or a digest.
func (r *Resolution) resolveReference(ctx context.Context, repo *registry, reference string) error {
	return r.resolveIn(ctx, repo, reference, func() (target, error) {
		revision, err := repo.resolve(ctx, tagOf(reference))
		if errors.Is(err, errdef.ErrNotFound) {
			err = unavailablef("it has no tag or digest %s; check the URL, and push the artifact", reference)
		}
		return target{revision: revision, version: reference}, err
	})
}

// resolveIn asks a question of a repository once. All that follows goes by the digest in the answer, so what is
// verified is what is downloaded, even if the tag moves meanwhile.
func (r *Resolution) resolveIn(ctx context.Context, repo *registry, question string, ask func() (target, error)) error {
	found, err := r.session.targets.do(ctx, repo.endpoint.key(question), ask)
	if err != nil {
		return repo.failure(err)
	}
	r.Revision, r.Version = found.revision, found.version
	r.load = func(ctx context.Context) (*content, error) {
		if r.wantsCosign() {
			if err := r.verifyCosign(ctx, repo); err != nil {
				return nil, err
			}
		}
		key := repo.endpoint.key(found.revision)
		artifact, err := r.session.contents.once(ctx, key, func(room reserve) (*content, error) {
			return repo.pull(ctx, found.revision, room)
		})
		if err != nil || !r.wantsProvenance() {
			return artifact, err
		}
		provenance := func() ([]byte, error) { return repo.provenance(ctx, found.revision) }
		return artifact, r.verifyProvenance(ctx, repo.endpoint, artifact, provenance)
	}
	return nil
}

// tagOf spells a version as Helm does in a registry, where a tag can have no plus sign.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// findVersion returns an exact version, or the highest within a range.
func (r *registry) findVersion(ctx context.Context, wanted string) (target, error) {
	if err := checkRange(wanted); err != nil {
		return target{}, err
	}
	if isExact(wanted) {
		revision, err := r.resolve(ctx, tagOf(wanted))
		if !errors.Is(err, errdef.ErrNotFound) {
			return target{revision: revision, version: wanted}, err
		}
	}
	tags, err := r.tags(ctx)
	if err != nil {
		return target{}, err
	}
	var versions []string
	for _, tag := range tags {
		// A date or a short commit hash would otherwise pass for a very high version.
		if version := strings.Replace(tag, "_", "+", 1); isExact(version) {
			versions = append(versions, version)
		}
	}
	i, found := pickVersion(versions, wanted)
	if !found {
		return target{}, unavailablef("it has no version %s; choose one that it has: %s",
			wanted, few(highestFirst(versions), 5))
	}
	revision, err := r.resolve(ctx, tagOf(versions[i]))
	return target{revision: revision, version: versions[i]}, err
}
