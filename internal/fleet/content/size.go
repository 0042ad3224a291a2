package content

import (
	"path"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// sizeOf counts, with no render, what an artifact's objects come from: its manifests, a chart's templates, or the
// inputs of a kustomization. A file that does not parse counts as one, and is for members to refuse.
func sizeOf(artifact *source.Artifact) (size int) {
	isChart, isKustomization := source.IsChart(artifact.Files), source.HasKustomization(artifact.Files, artifact.Dir)
	for _, file := range artifact.Files {
		isRoot := path.Join(artifact.Dir, path.Base(file.Name)) == file.Name
		switch {
		case isChart:
			if isRenderedByHelm(file) {
				size++
			}
		case !isKustomization:
			size += countObjects(file)
		case isRoot && source.HasKustomizationName(file.Name):
			size += countInputs(file)
		}
	}
	return size
}

// checkShrinkage refuses what looks like a download that is cut short. A member cannot, as each pin changes its spec.
func checkShrinkage(had, has int, openEnded bool) error {
	switch lost := had - has; {
	case has == 0 && lost > 0:
		return fault.Invalidf(v1alpha1.ReasonSourceEmpty,
			"the source has turned empty, which would delete all of its objects in every member: "+
				"restore it or, if that is meant, remove the component")
	case lost > has, lost > 0 && openEnded:
		return fault.Blockedf(v1alpha1.ReasonSourceInvalid,
			"the source has shrunk from %d manifests to %d with no change of spec, "+
				"so every member would lose objects: restore it or, if that is meant, "+
				"pin its sha256, digest or commit in the spec for one revision", had, has)
	}
	return nil
}

func countObjects(file source.File) int {
	documents, err := manifest.Decode(file.Name, file.Data)
	if err != nil {
		return max(len(documents), 1)
	}
	return len(documents)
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

func countInputs(kustomization source.File) (inputs int) {
	documents, syntax := manifest.DecodeMappings(kustomization.Data)
	for _, fields := range documents {
		for key := range fields {
			if slices.Contains(kustomizeInputs, strings.ToLower(key)) {
				inputs += len(manifest.Get[[]any](fields, key))
			}
		}
	}
	if syntax != nil {
		return max(inputs, 1)
	}
	return inputs
}
