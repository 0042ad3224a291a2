package operator

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const recordKey = "objects.json"

// FormerAnnotation lists, with spaces between them, the fleets from which another has adopted something in a member.
// They do not take it back under an adopt that was set all along, or they would take turns for ever.
const FormerAnnotation = "platformbundle.io/former-fleets"

// recordRef is the ConfigMap, in the member, that lists what was installed. An object is listed before it is created.
var recordRef = ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: Namespace, Name: Name + "-objects"}

type record struct {
	owner   string
	former  []string
	objects []ref
}

// readRecord takes a record that is missing or damaged for an empty one, by which nothing is deleted.
func (m member) readRecord(ctx context.Context) (record, error) {
	live, err := m.get(ctx, recordRef)
	r := record{
		owner:  ownerOf(live),
		former: strings.Fields(manifest.Text(live, "metadata", "annotations", FormerAnnotation)),
	}
	if json.Unmarshal([]byte(manifest.Text(live, "data", recordKey)), &r.objects) != nil {
		r.objects = nil
	}
	return r, err
}

// forgetting returns the record without one of its former owners.
func (r record) forgetting(owner string) record {
	r.former = slices.DeleteFunc(slices.Clone(r.former), func(former string) bool { return former == owner })
	return r
}

// heldBy returns the record of an owner that has the given objects.
func (r record) heldBy(owner string, objects []ref) record {
	if r.owner != "" {
		r.former = append(slices.Clone(r.former), r.owner)
	}
	r.owner, r.objects = owner, objects
	return r.forgetting(owner)
}

// writeRecord brings the member's record from old to r.
func (m member) writeRecord(ctx context.Context, old, r record) error {
	if r.owner == old.owner && slices.Equal(r.former, old.former) && slices.Equal(r.objects, old.objects) {
		return nil
	}
	data, err := json.Marshal(r.objects)
	if err != nil {
		return err
	}
	desired := recordRef.blank()
	desired.SetLabels(map[string]string{"app.kubernetes.io/name": Name, "app.kubernetes.io/component": "operator"})
	desired.SetAnnotations(map[string]string{
		v1alpha1.FleetAnnotation: r.owner, FormerAnnotation: strings.Join(r.former, " "),
	})
	desired.Object["data"] = manifest.Fields{recordKey: string(data)}
	_, err = m.apply(ctx, desired.Object)
	return err
}
