package source

import (
	"context"
	"errors"
	"path"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
)

// maxIndexMembers limits the manifests of an image index, with those of the indexes in it.
const maxIndexMembers = 64

// attestationAnnotation marks the members of an index that only describe another.
const attestationAnnotation = "vnd.docker.reference.type"

// member is a manifest of an image index.
type member struct {
	digest, title string
	layers        []ocispec.Descriptor
}

// artifactManifest returns the manifest with a digest or, if that is an image index, the one in it that is to be
// installed. Each is fetched by the digest that its index gives, so a signature of the index covers it.
func (r *registry) artifactManifest(ctx context.Context, revision string) (ociManifest, error) {
	top, err := r.manifest(ctx, revision)
	if err != nil || len(top.Layers) > 0 || len(top.Manifests) == 0 {
		return top, err
	}
	var members []member
	for i, queue := 0, top.Manifests; i < len(queue); i++ {
		listed := queue[i]
		if len(queue) > maxIndexMembers {
			return ociManifest{}, invalidf("the image index has more than the limit of %d manifests; "+
				"name one by its digest in an oci source", maxIndexMembers)
		}
		if listed.Digest.Validate() != nil || listed.Annotations[attestationAnnotation] != "" {
			continue
		}
		found, err := r.manifest(ctx, listed.Digest.String())
		if err != nil && !errors.Is(err, errdef.ErrNotFound) { // A mirror may hold only some platforms.
			return ociManifest{}, err
		}
		queue = append(queue, found.Manifests...)
		if len(found.Layers) > 0 || err != nil {
			title := listed.Annotations[ocispec.AnnotationTitle]
			members = append(members, member{digest: listed.Digest.String(), title: title, layers: found.Layers})
		}
	}
	chosen, err := chooseMember(members, path.Base(r.remote.Reference.Repository))
	return ociManifest{Layers: chosen.layers}, err
}

// chooseMember returns an index's one chart, the chart of a name among several, or its one artifact of another kind.
func chooseMember(members []member, name string) (member, error) {
	chartOf := func(m member) string {
		if i := slices.IndexFunc(m.layers, isChartLayer); i >= 0 {
			return m.layers[i].Digest.String()
		}
		return ""
	}
	narrow := func(keep func(member) bool) {
		if slices.ContainsFunc(members, keep) {
			members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !keep(m) })
		}
	}
	narrow(func(m member) bool { return chartOf(m) != "" })
	narrow(func(m member) bool { return m.title == name })
	// An index may list one chart for each platform.
	members = slices.CompactFunc(members, func(a, b member) bool {
		return a.digest == b.digest || chartOf(a) != "" && chartOf(a) == chartOf(b)
	})
	if len(members) == 1 {
		return members[0], nil
	}
	var digests []string
	for _, m := range members {
		digests = append(digests, m.digest)
	}
	return member{}, invalidf("the image index does not hold exactly one chart or artifact; "+
		"name one by its digest in an oci source (it has: %s)", few(digests, 3))
}
