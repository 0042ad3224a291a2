package registry

import (
	"context"
	"encoding/json"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
)

// Layer is one part of an artifact.
type Layer struct {
	MediaType   string
	Annotations map[string]string
	Data        []byte
}

// Flux returns the layer that flux push artifact makes of a gzipped tar.
func Flux(archive []byte) Layer {
	return Layer{MediaType: "application/vnd.cncf.flux.content.v1.tar+gzip", Data: archive}
}

// Chart returns the layer that helm push makes of a chart's archive.
func Chart(archive []byte) Layer {
	return Layer{MediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Data: archive}
}

// File returns the layer that oras push makes of a file.
func File(name, content string) Layer {
	return Layer{MediaType: ocispec.MediaTypeImageLayer, Annotations: map[string]string{ocispec.AnnotationTitle: name}, Data: []byte(content)}
}

// Folder returns the layer that oras push makes of a folder. The paths in the gzipped tar start with its name.
func Folder(name string, archive []byte) Layer {
	return Layer{
		MediaType:   ocispec.MediaTypeImageLayerGzip,
		Annotations: map[string]string{ocispec.AnnotationTitle: name, "io.deis.oras.content.unpack": "true"}, Data: archive,
	}
}

// Push stores an artifact under a tag, and returns the digest of its manifest.
func (r *Registry) Push(repository, tag string, layers ...Layer) string {
	r.t.Helper()
	repo := r.repository(repository)
	manifest := r.pack(repo, "application/vnd.example.test", nil, layers)
	r.check(repo.Tag(context.Background(), manifest, tag))
	return manifest.Digest.String()
}

// PushIndex stores an image index of the manifests with the given digests under a tag, and returns its digest.
func (r *Registry) PushIndex(repository, tag string, digests ...string) string {
	r.t.Helper()
	ctx, repo := context.Background(), r.repository(repository)
	index := ocispec.Index{MediaType: ocispec.MediaTypeImageIndex}
	index.SchemaVersion = 2
	for _, digest := range digests {
		member, err := repo.Resolve(ctx, digest)
		r.check(err)
		index.Manifests = append(index.Manifests, member)
	}
	text, err := json.Marshal(index)
	r.check(err)
	pushed, err := oras.TagBytes(ctx, repo, index.MediaType, text, tag)
	r.check(err)
	return pushed.Digest.String()
}

// Sign stores a signature of the manifest with a digest under the tag that cosign 2 uses.
func (r *Registry) Sign(repository, digest string, signature Layer) {
	r.t.Helper()
	r.Push(repository, strings.Replace(digest, ":", "-", 1)+".sig", signature)
}

// Attach stores a layer as a referrer of the manifest with a digest, as cosign 3 does with a bundle.
func (r *Registry) Attach(repository, digest string, layer Layer) {
	r.t.Helper()
	repo := r.repository(repository)
	subject, err := repo.Resolve(context.Background(), digest)
	r.check(err)
	r.pack(repo, layer.MediaType, &subject, []Layer{layer})
}

func (r *Registry) repository(name string) *remote.Repository {
	r.t.Helper()
	repo, err := remote.NewRepository(r.Host + "/" + name)
	r.check(err)
	repo.PlainHTTP, repo.SkipReferrersGC = true, true
	repo.Client = &auth.Client{
		Client: r.front.Client(), Cache: auth.NewCache(),
		Credential: auth.StaticCredential(r.Host, auth.Credential{Username: Username, Password: Password}),
	}
	return repo
}

func (r *Registry) pack(repo *remote.Repository, artifactType string, subject *ocispec.Descriptor, layers []Layer) ocispec.Descriptor {
	r.t.Helper()
	ctx, options := context.Background(), oras.PackManifestOptions{Subject: subject}
	for _, layer := range layers {
		descriptor, err := oras.PushBytes(ctx, repo.Blobs(), layer.MediaType, layer.Data)
		r.check(err)
		descriptor.Annotations = layer.Annotations
		options.Layers = append(options.Layers, descriptor)
	}
	manifest, err := oras.PackManifest(ctx, repo, oras.PackManifestVersion1_1, artifactType, options)
	r.check(err)
	return manifest
}
