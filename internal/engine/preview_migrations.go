package engine

import (
	"context"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Migration is a CRD whose objects are moved to another version, or that drops one.
type Migration struct {
	CRD string `json:"crd"`
	// From lists the other versions in which objects may be stored, and Dropped the versions that go.
	From    []string `json:"from,omitempty"`
	To      string   `json:"to"`
	Dropped []string `json:"dropped,omitempty"`
	// Objects is nil if they cannot be counted.
	Objects *int64 `json:"objects,omitempty"`
}

func (v *previewer) previewMigration(ctx context.Context, p *execute.Previewed) {
	if p.Step.Definition == nil {
		return
	}
	cluster := v.executor.Cluster
	actual, written := cluster.Watches.NamedCRD(p.ID.Name), p.Action == decide.Update || p.Action == decide.Adopt
	if actual == nil || !written && !v.executor.Migrator.Unmigrated(p.Step) {
		return
	}
	old := actual.Definition
	m := Migration{CRD: p.ID.Name, To: crd.StorageVersion(p.Step.Fields())}
	m.From, m.Dropped = old.StoredBeside(m.To), old.DroppedBy(p.Step.Definition)
	if len(m.From)+len(m.Dropped) == 0 {
		return
	}
	if len(old.Served) > 0 {
		kind := kube.Kind{Definition: *old}
		page, err := cluster.Page(ctx, kind.Ref(old.Served[0], manifest.ID{}), 1, "")
		if err == nil && (page.Next == "" || page.Remaining > 0) {
			m.Objects = new(int64(len(page.Items)) + page.Remaining)
		}
	}
	v.result.Migrations = append(v.result.Migrations, m)
}
