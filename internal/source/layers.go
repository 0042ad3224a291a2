package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/platformbundle/operator/internal/fault"
)

const (
	helmChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// unpackAnnotation marks the layer that oras makes of a folder.
	unpackAnnotation = "io.deis.oras.content.unpack"
	maxLayers        = 1000
)

// layer is a downloaded part of an artifact.
type layer struct {
	title  string
	folder bool
	data   []byte
}

// pull returns the files of the artifact whose manifest has a digest.
func (r *registry) pull(ctx context.Context, revision string, room reserve) (*content, error) {
	found, err := r.artifactManifest(ctx, revision)
	if err != nil {
		return nil, r.failure(err)
	}
	wanted, err := contentLayers(found.Layers)
	if err != nil {
		return nil, r.failure(err)
	}
	layers := make([]layer, len(wanted))
	for i, descriptor := range wanted {
		if err := room(descriptor.Size); err != nil {
			return nil, err
		}
		data, err := r.blob(ctx, descriptor, maxDownloadBytes)
		if err != nil {
			return nil, r.failure(err)
		}
		notes := descriptor.Annotations
		layers[i] = layer{title: notes[ocispec.AnnotationTitle], folder: notes[unpackAnnotation] == "true", data: data}
	}
	artifact, err := openLayers(r.endpoint.place, layers, room)
	if err != nil {
		return nil, err
	}
	artifact.digest = revision
	return artifact, nil
}

func isChartLayer(l ocispec.Descriptor) bool { return l.MediaType == helmChartLayer }

func contentLayers(layers []ocispec.Descriptor) ([]ocispec.Descriptor, error) {
	if i := slices.IndexFunc(layers, isChartLayer); i >= 0 {
		layers = layers[i : i+1]
	}
	switch {
	case len(layers) == 0:
		return nil, invalidf("the manifest has no layers; push the artifact again")
	case len(layers) > maxLayers:
		return nil, invalidf("the artifact has more than the limit of %d layers; push a folder instead of its files",
			maxLayers)
	}
	room := int64(maxDownloadBytes)
	for _, l := range layers {
		if l.Size < 0 || l.Size > room {
			return nil, errDownloadSize
		}
		room -= l.Size
	}
	return layers, nil
}

// openLayers lays the layers over each other. Media types are no guide, as oras calls any file a tar.
func openLayers(place string, layers []layer, room reserve) (*content, error) {
	if len(layers) == 1 && isArchive(layers[0].data) {
		return open(place, layers[0].title, layers[0].data, room)
	}
	var files []File
	var omitted omissions
	var spent budget
	for i, l := range layers {
		if isArchive(l.data) && (l.folder || l.title == "") {
			unpacked, links, err := unpack(l.data, &spent, room)
			if err != nil {
				return nil, invalidf("%s, layer %d: %v", place, i+1, err)
			}
			files, omitted = append(files, unpacked...), append(omitted, links...)
			continue
		}
		name := cmp.Or(l.title, fmt.Sprintf("layer-%d.yaml", i+1))
		if leadsOut(name) || len(name) > maxNameBytes {
			return nil, invalidf("%s: the title %q leads out of the artifact, or is too long; "+
				"push the file by a relative path", place, fault.Clip(name, 200))
		}
		files = append(files, File{Name: cleanName(name), Data: l.data})
	}
	opened := &content{place: place, layout: packed, files: newTree(files), omitted: omitted}
	if len(layers) == 1 {
		opened.layout = loose
	}
	return opened, nil
}
