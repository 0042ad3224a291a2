package apply

import (
	"encoding/json"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// flowFields reads the entries of a flow-style YAML mapping.
func flowFields(t *testing.T, entries string) manifest.Fields {
	t.Helper()
	mappings, err := manifest.DecodeMappings([]byte("{" + entries + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return mappings[0]
}

func TestCannotApply(t *testing.T) {
	for err, want := range map[error]bool{
		&apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonUnsupportedMediaType}}: true,
		apierrors.NewInternalError(errors.New("no corresponding type for example.com/v1, Kind=Widget")):   true,
		apierrors.NewInternalError(errors.New("the database is down")):                                    false,
		nil: false,
	} {
		NewWithT(t).Expect(cannotApply(err)).To(Equal(want), "%v", err)
	}
}

func TestNoteFieldsListsNamesAndNoValues(t *testing.T) {
	object := flowFields(t, "apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: ns, labels: {a: b}}, spec: {list: [{x: 1}], map: {key: 1}}")
	noteFields(object)
	NewWithT(t).Expect(manifest.TextMap(object, "metadata", "annotations")).To(Equal(map[string]string{
		"platformbundle.io/fields": `{"f:metadata":{"f:labels":{"f:a":{}}},"f:spec":{"f:list":{},"f:map":{"f:key":{}}}}`,
	}))
}

func TestRemoveDropped(t *testing.T) {
	for name, c := range map[string]struct{ before, now, want string }{
		"nothing":                      {"a: 1", "a: 2, b: 3", `{"a":2,"b":3}`},
		"a field":                      {"a: 1, b: 2", "a: 1", `{"a":1,"b":null}`},
		"a list goes whole":            {"a: [{b: 1}]", "", `{"a":null}`},
		"a map loses only our keys":    {"a: {b: {c: 1}, d: 2}", "", `{"a":{"b":{"c":null},"d":null}}`},
		"a map that becomes a scalar":  {"a: {b: 1}", "a: text", `{"a":"text"}`},
		"a scalar that becomes a map":  {"a: text", "a: {b: 1}", `{"a":{"b":1}}`},
		"a key that looks like a path": {`a: {"f:b": 1}`, "a: {}", `{"a":{"f:b":null}}`},
	} {
		applied := flowFields(t, "metadata: {name: w}, spec: {"+c.before+"}")
		noteFields(applied)
		patch := flowFields(t, "metadata: {name: w}, spec: {"+c.now+"}")
		removeDropped(patch, live.AppliedFields(applied))
		NewWithT(t).Expect(json.Marshal(patch)).To(MatchJSON(`{"metadata":{"name":"w"},"spec":`+c.want+"}"), name)
	}
}

func TestRemoveDroppedReadsManagedFields(t *testing.T) {
	patch := manifest.Fields{}
	removeDropped(patch, flowFields(t, `"f:spec": {".": {}, "f:ports": {'k:{"port":80}': {"f:port": {}}}}`))
	NewWithT(t).Expect(json.Marshal(patch)).To(MatchJSON(`{"spec":{"ports":null}}`))
}
