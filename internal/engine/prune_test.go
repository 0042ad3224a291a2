package engine

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// The pass has no cluster: neither outcome may depend on what that serves.
func TestRebuiltStatePrunesNothingInAPlanOrARollout(t *testing.T) {
	g := NewWithT(t)
	stays, goes := manifest.NewID(manifest.ConfigMap, "a", "stays"), manifest.NewID(manifest.ConfigMap, "a", "goes")
	record := &store.Record{}
	record.Unproven, record.Inventory = true, map[manifest.ID]*store.Entry{stays: {ID: stays}, goes: {ID: goes}}
	s := &seer{forecast: &Forecast{}, pass: &pass{
		Engine: NewEngine(Options{}), bundle: &v1alpha1.PlatformBundle{},
		session: &session{record: record, plan: &order.Plan{Steps: map[manifest.ID]*order.Step{stays: {}}}},
	}}

	g.Expect(s.foreseePruning(t.Context())).To(Succeed())
	g.Expect(s.forecast.Changes).To(HaveExactElements(And(HaveField("ID", goes), HaveField("Action", Keep))))

	g.Expect(s.finish(t.Context())).To(BeZero())
	g.Expect(record.Left).To(HaveExactElements(And(HavePrefix(goes.String()), HaveSuffix(": "+s.forecast.Changes[0].Why))))
	g.Expect(record.Inventory).To(And(HaveLen(1), HaveKey(stays)))
}
