package content

import (
	"path"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// isEmpty reports whether an artifact is seen to give no object, with no render. What does not parse is for members
// to refuse.
func isEmpty(artifact *source.Artifact) bool {
	gives := holdsObjects
	switch {
	case source.IsChart(artifact.Files):
		gives = isRenderedByHelm
	case source.HasKustomization(artifact.Files, artifact.Dir):
		gives = func(file source.File) bool {
			isRoot := path.Join(artifact.Dir, path.Base(file.Name)) == file.Name
			return isRoot && source.HasKustomizationName(file.Name) && listsInputs(file)
		}
	}
	return !slices.ContainsFunc(artifact.Files, gives)
}

func holdsObjects(file source.File) bool {
	documents, err := manifest.Decode(file.Name, file.Data)
	return err != nil || len(documents) > 0
}

func isRenderedByHelm(file source.File) bool {
	folder, _, _ := strings.Cut(file.Name, "/")
	name := path.Base(file.Name)
	return folder == "crds" || folder == "charts" ||
		folder == "templates" && name != "NOTES.txt" && !strings.HasPrefix(name, "_")
}

// kustomizeInputs are the fields from which a kustomization gets objects. Kustomize reads them in any case.
var kustomizeInputs = []string{
	"resources", "bases", "components", "generators", "configmapgenerator", "secretgenerator", "helmcharts",
}

func listsInputs(kustomization source.File) bool {
	documents, syntax := manifest.DecodeMappings(kustomization.Data)
	for _, fields := range documents {
		for key := range fields {
			if slices.Contains(kustomizeInputs, strings.ToLower(key)) && len(manifest.Get[[]any](fields, key)) > 0 {
				return true
			}
		}
	}
	return syntax != nil
}
