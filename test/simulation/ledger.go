package simulation

import (
	"encoding/json"
	"slices"

	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var decompressor, _ = zstd.NewReader(nil) // It fails only for bad options.

// ledger is what the checks need of the document that docs/state.md describes.
type ledger struct {
	Inventory []ledgerEntry       `json:"inventory"`
	History   []v1alpha1.Revision `json:"history"`
	Complete  bool                `json:"complete"`
	// Rollback is set while an earlier revision stands in for the spec.
	Rollback *struct{} `json:"rollback"`
}

type ledgerEntry struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// ledgerIn returns an empty ledger for one that cannot be read.
func ledgerIn(head *unstructured.Unstructured) (l ledger) {
	document, err := decompressor.DecodeAll(decoded(text(head, "data", "ledger")), nil)
	if err != nil || json.Unmarshal(document, &l) != nil {
		return ledger{}
	}
	return l
}

// follow keeps l the last ledger that the operator has written, whatever the user has done to it since. It reports
// whether e is such a write.
func (l *ledger) follow(e event) bool {
	written := stateContent(e.object) == "ledger" && !e.deleted && !e.restoresState()
	if written {
		*l = ledgerIn(e.object)
	}
	return written
}

func (l *ledger) lists(object id) bool {
	return slices.Contains(l.Inventory, ledgerEntry{object.kind, object.name})
}

func newestRevision(history []v1alpha1.Revision) int64 {
	if len(history) == 0 {
		return 0
	}
	return history[0].Revision
}
