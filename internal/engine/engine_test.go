package engine

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/store"
)

func TestOnlyARepairNeedsNoTurn(t *testing.T) {
	for name, c := range map[string]struct {
		bundle         metav1.ObjectMeta
		complete, want bool
	}{
		"a repair":   {metav1.ObjectMeta{Name: "known", Generation: 2}, true, true},
		"an install": {metav1.ObjectMeta{Name: "new", Generation: 2}, true, false},
		"a rollout":  {metav1.ObjectMeta{Name: "known", Generation: 2}, false, false},
		"an upgrade": {metav1.ObjectMeta{Name: "known", Generation: 3}, true, false},
		"a deletion": {metav1.ObjectMeta{Name: "known", Generation: 2, DeletionTimestamp: new(metav1.Now())}, true, false},
	} {
		record := store.NewRecord("known")
		record.Generation, record.Complete = 2, c.complete
		e := &Engine{sessions: map[string]*session{
			"known": {revisions: &revision.Revisions{Record: record}, builder: &prepare.Builder{}},
		}}
		if got := e.RolledOut(&v1alpha1.PlatformBundle{ObjectMeta: c.bundle}); got != c.want {
			t.Errorf("%s: RolledOut is %t", name, got)
		}
	}
}
