package simulation

import (
	"encoding/json"
	"slices"

	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var decompressor, _ = zstd.NewReader(nil) // It fails only for bad options.

// storedState is what the checks need of the document that docs/state.md describes.
type storedState struct {
	Inventory []inventoryEntry    `json:"inventory"`
	History   []v1alpha1.Revision `json:"history"`
	Complete  bool                `json:"complete"`
	Successes []struct{}          `json:"successes"`
	// Rollback is set while an earlier revision stands in for the spec.
	Rollback *struct{} `json:"rollback"`
}

type inventoryEntry struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// stateIn returns an empty state for one that cannot be read.
func stateIn(head *unstructured.Unstructured) (l storedState) {
	document, err := decompressor.DecodeAll(decoded(text(head, "data", "ledger")), nil)
	if err != nil || json.Unmarshal(document, &l) != nil {
		return storedState{}
	}
	return l
}

// follow keeps l the last state that the operator has written, whatever the user has done to it since. It reports
// whether e is such a write.
func (l *storedState) follow(e event) bool {
	written := stateContent(e.object) == "ledger" && !e.deleted && !e.restoresState()
	if written {
		*l = stateIn(e.object)
	}
	return written
}

func (l *storedState) lists(object id) bool {
	return slices.Contains(l.Inventory, inventoryEntry{object.kind, object.name})
}

func newestRevision(history []v1alpha1.Revision) int64 {
	if len(history) == 0 {
		return 0
	}
	return history[0].Revision
}
