package build

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// fluxRevision matches what Flux puts in a chart's version: the start of a commit or of an artifact's digest.
var fluxRevision = regexp.MustCompile(`\+[0-9a-f]{12}$`)

// isByFlux reports whether a release's manifest has passed through Flux's post-renderers, the last of which labels it.
func isByFlux(stored []manifest.Document) bool {
	return slices.ContainsFunc(stored, func(d manifest.Document) bool {
		return manifest.Text(d.Fields, "metadata", "labels", "helm.toolkit.fluxcd.io/name") != ""
	})
}

// sameVersion compares a chart's version with that in a release's record.
func sameVersion(chart, recorded string, byFlux bool) bool {
	if byFlux && fluxRevision.MatchString(recorded) {
		chart, _, _ = strings.Cut(strings.TrimPrefix(chart, "v"), "+")
		recorded = fluxRevision.ReplaceAllString(recorded, "")
	}
	return chart == recorded
}

// beforePatches returns a post-rendered manifest with the fields that the component's patches change as the chart
// renders them. A patch that has been applied once may fail the second time, or add its item again.
func (in *inputs) beforePatches(stored, rendered []manifest.Document) []manifest.Document {
	namespace := in.spec.GetNamespace()
	for _, fresh := range rendered {
		if fresh.Origin.InCRDsDir() || render.HookOf(fresh.Fields) != nil {
			continue
		}
		patched := in.tryPatches(fresh)
		wanted := idIn(namespace, append(patched, fresh)[0])
		switch i := slices.IndexFunc(stored, func(d manifest.Document) bool { return idIn(namespace, d) == wanted }); {
		case i < 0 && len(patched) == 0:
			stored = append(stored, fresh)
		case i >= 0 && len(patched) > 0:
			stored[i].Fields = undo(stored[i].Fields, patched[0].Fields, fresh.Fields)
		}
	}
	return stored
}

// undo changes in object what differs between after and before.
func undo(object, after, before manifest.Fields) manifest.Fields {
	encode := func(fields manifest.Fields) []byte {
		data, _ := json.Marshal(fields) // All of these are JSON objects, which nothing below refuses.
		return data
	}
	change, _ := jsonpatch.CreateMergePatch(encode(after), encode(before))
	if string(change) == "{}" {
		return object
	}
	data, _ := jsonpatch.MergePatch(encode(object), change)
	undone, _ := manifest.Parse(data)
	return undone
}
