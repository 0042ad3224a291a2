package operator

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const recordKey = "objects.json"

// recordRef is the ConfigMap, in the member, that lists what was installed. An object is listed before it is created.
var recordRef = ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: Namespace, Name: Name + "-objects"}

type record struct {
	owner   string
	objects []ref
}

// readRecord takes a record that is missing or damaged for an empty one, by which nothing is deleted.
func (m member) readRecord(ctx context.Context) (*record, error) {
	live, err := m.get(ctx, recordRef)
	if err != nil {
		return nil, err
	}
	r := &record{owner: ownerOf(live)}
	if json.Unmarshal([]byte(manifest.Text(live, "data", recordKey)), &r.objects) != nil {
		r.objects = nil
	}
	return r, nil
}

// writeRecord brings r, and the member's copy of it, to objects.
func (m member) writeRecord(ctx context.Context, r *record, objects []ref) error {
	if r.owner == m.Owner && slices.Equal(r.objects, objects) {
		return nil
	}
	data, err := json.Marshal(objects)
	if err != nil {
		return err
	}
	desired := recordRef.blank()
	desired.SetLabels(map[string]string{"app.kubernetes.io/name": Name, "app.kubernetes.io/component": "operator"})
	desired.SetAnnotations(map[string]string{v1alpha1.FleetAnnotation: m.Owner})
	desired.Object["data"] = manifest.Fields{recordKey: string(data)}
	if _, err := m.apply(ctx, desired.Object); err != nil {
		return err
	}
	r.owner, r.objects = m.Owner, objects
	return nil
}
