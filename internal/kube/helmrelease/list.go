package helmrelease

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/platformbundle/operator/internal/kube"
)

// Sighting is a revision of a release that Helm still sees.
type Sighting struct {
	Namespace, Name string
	Revision        int32
	record          []byte
}

// ListRevisions returns the revisions that are not superseded, in one namespace or, if that is empty, in all.
// FindRelease says which of a release's counts.
func ListRevisions(ctx context.Context, c *kube.Cluster, namespace string) ([]Sighting, error) {
	records, err := selectRecords(ctx, c, namespace, fmt.Sprintf("%s=%s,status!=superseded", ownerLabel, helmOwner))
	if err != nil {
		return nil, fmt.Errorf("listing the records of Helm releases: %w", err)
	}
	var sightings []Sighting
	for _, r := range records {
		if r.release != "" {
			sightings = append(sightings,
				Sighting{Namespace: r.id.Namespace, Name: r.release, Revision: r.revision, record: r.content()})
		}
	}
	return sightings, nil
}

// ChartTraits is what a record says of its chart, beside its name and version.
type ChartTraits struct {
	Description, AppVersion string
	// CRDs are the files in crds/. Helm records none of a subchart's.
	CRDs [][]byte
}

// Chart returns no traits for a record that cannot be read, which FindRelease reports.
func (s Sighting) Chart() ChartTraits {
	var stored storedRelease
	data, err := recordJSON(s.record)
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return ChartTraits{}
	}
	chart := stored.Chart.Metadata
	return ChartTraits{Description: chart.Description, AppVersion: chart.AppVersion, CRDs: stored.crds()}
}
