package engine

import (
	"context"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func (s *seer) foreseeMigrations(ctx context.Context, prospects []*prospect) error {
	for _, p := range prospects {
		actual := s.cluster.Watches.NamedCRD(p.ID.Name)
		if p.step.Definition == nil || actual == nil || p.Action != Update && p.Action != Adopt && !s.unmigrated(p.step) {
			continue
		}
		old := actual.Definition
		m := Migration{CRD: p.ID.Name, To: crd.StorageVersion(p.step.Fields())}
		m.From, m.Dropped = old.StoredBeside(m.To), old.DroppedBy(p.step.Definition)
		if len(m.From)+len(m.Dropped) == 0 {
			continue
		}
		if len(old.Served) > 0 {
			kind := kube.Kind{Definition: *old}
			if page, err := s.cluster.Page(ctx, kind.Ref(old.Served[0], manifest.ID{}), 1, ""); err == nil && (page.Next == "" || page.Remaining > 0) {
				m.Objects = new(int64(len(page.Items)) + page.Remaining)
			}
		}
		s.forecast.Migrations = append(s.forecast.Migrations, m)
	}
	return ctx.Err()
}
