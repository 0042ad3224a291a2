package files

import (
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Kustomize builds the kustomization in a folder. As in Flux, it may name files outside that folder.
func Kustomize(folder string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(cleanDisk{filesys.MakeFsOnDisk()}, folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %s; check it with kustomize build", filepath.Clean(folder), render.Unquoted(err))
	}
	return built.AsYaml()
}

// cleanDisk has kustomize read YAML and JSON files in any encoding.
type cleanDisk struct{ filesys.FileSystem }

func (d cleanDisk) ReadFile(name string) ([]byte, error) {
	data, err := d.FileSystem.ReadFile(name)
	if err != nil || !IsManifestName(name) {
		return data, err
	}
	return manifest.CleanText(data), nil
}
