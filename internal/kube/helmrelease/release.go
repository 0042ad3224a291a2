package helmrelease

import (
	"context"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Release is one revision of a Helm release.
type Release struct {
	Revision       int32
	Chart, Version string
	// Values is the canonical JSON of the values that the user supplied, as render.MergeValues writes it.
	Values []byte
	// Manifest is the YAML that Helm applied. It has neither hooks nor the chart's crds/.
	Manifest []byte
	// Extras are the YAML of each hook, and the files in crds/ of the chart itself.
	Extras [][]byte
	// Retired means that a bundle has taken the release over, and RetiredBy names the last that did.
	Retired   bool
	RetiredBy string
}

// FindRelease returns the newest deployed revision of a release, or else the newest failed one, even if it is retired.
// It returns nil if there is none, or if the release was uninstalled. A release that Helm is working on, or that cannot
// be read, is a Blocked fault.
func FindRelease(ctx context.Context, c Lister, namespace, name string) (*Release, error) {
	records, err := listRecords(ctx, c, namespace, name)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	switch newest := records[len(records)-1]; {
	case newest.status == "uninstalled":
		return nil, nil
	case newest.status == "uninstalling", strings.HasPrefix(newest.status, "pending-"):
		return nil, fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"Helm release %s/%s is %s; let Helm finish or, if it was interrupted, delete %s",
			namespace, name, newest.status, newest.id)
	}
	for _, status := range []string{"deployed", "failed"} {
		for _, r := range slices.Backward(records) {
			if r.status == status {
				return r.read()
			}
		}
	}
	return nil, nil
}

func (r record) read() (*Release, error) {
	release, err := decodeRelease(r.content())
	if err != nil {
		return nil, fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"the Helm record in %s %v; restore it, or delete it to adopt the objects without it", r.id, err)
	}
	release.Retired = r.owner != helmOwner
	release.RetiredBy = manifest.Text(r.secret, "metadata", "annotations", retiredByAnnotation)
	return release, nil
}
