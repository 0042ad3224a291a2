package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

const (
	// migrationBudget is how long a pass spends on stored objects before it reports, and looks for drift again.
	migrationBudget = time.Second
	// maxMigrations is the bound of status.migrations in the CRD.
	maxMigrations = 32
	// stagePending is the stage of a migration until the last phase is ready.
	stagePending = "Pending"
)

// migrations is how a pass left the CRDs whose old versions are being retired.
type migrations struct {
	status  []v1alpha1.MigrationStatus
	waiting []string
	failure *fault.Fault
}

// needsInterim reports whether a CRD has to keep, for now, versions that it no longer declares.
func needsInterim(desired *manifest.Object, actual *live.Object, entry *store.Entry) bool {
	if desired.Definition == nil || actual == nil {
		return false
	}
	migrated := entry.Migration != nil && entry.Migration.Hash == desired.Hash && entry.Migration.Stage == crdmigrate.StageFinished
	return !migrated && len(actual.Definition.DroppedBy(desired.Definition)) > 0
}

// migrate retires old versions. That waits until every phase is ready, as a later one may bring the conversion webhook.
// Whether there is work is read from the live CRD, so no crash can lose it.
func (p *pass) migrate(ctx context.Context, open bool) migrations {
	var found migrations
	deadline := time.Now().Add(migrationBudget)
	for _, phase := range p.plan.Phases {
		for _, step := range phase.Steps {
			if !p.unmigrated(step) {
				continue
			}
			entry, status := p.record.Inventory[step.ID], v1alpha1.MigrationStatus{CRD: step.ID.Name, Stage: stagePending}
			if open {
				outcome := p.advanceMigration(ctx, step, entry, time.Until(deadline))
				found.waiting = append(found.waiting, step.ID.String()+" "+cmp.Or(outcome.Waiting, "is about to drop its old versions"))
				if len(outcome.Losses) > 0 && found.failure == nil {
					found.failure = unsafeChange(step.ID, outcome.Losses)
					found.failure.Message = p.plan.Place(step) + ": " + step.ID.String() + " " + found.failure.Message
				}
			}
			if m := entry.Migration; m != nil && m.Hash == step.Hash {
				status.Stage, status.Done, status.Total = cmp.Or(m.Stage, stagePending), m.Done, m.Total
			}
			if len(found.status) < maxMigrations {
				found.status = append(found.status, status)
			}
		}
	}
	return found
}

// unmigrated reports whether a step is a CRD that is in place and has not let go of an old version yet.
func (p *pass) unmigrated(step *order.Step) bool {
	entry := p.record.Inventory[step.ID]
	if step.Definition == nil || entry == nil || entry.Hash != step.Hash {
		return false
	}
	crd := p.cluster.Watches.NamedCRD(step.ID.Name)
	if crd != nil && crd.UID == entry.UID && (entry.Interim || len(crd.Definition.Stored) > 1) {
		return true
	}
	if entry.Migration != nil {
		entry.Migration, p.unsaved = nil, true
	}
	return false
}

func (p *pass) advanceMigration(ctx context.Context, step *order.Step, entry *store.Entry, budget time.Duration) crdmigrate.Outcome {
	m := p.memo(step.ID)
	if entry.Migration == nil || entry.Migration.Hash != step.Hash {
		entry.Migration, m.migrateAt = &store.Migration{Hash: step.Hash}, time.Time{}
		m.migration = crdmigrate.Outcome{Waiting: "waits for its turn"}
	}
	if budget <= 0 || time.Now().Before(m.migrateAt) {
		p.wakeIn(time.Until(m.migrateAt))
		return m.migration
	}
	accepted := slices.Contains(p.bundle.Spec.AcceptDataLoss, step.ID.Name)
	progress, outcome, err := crdmigrate.Advance(ctx, p.cluster, step.Fields(), entry.Migration.Progress, accepted, budget)
	if progress != entry.Migration.Progress {
		entry.Migration.Progress, p.unsaved = progress, true
		p.wakeIn(0) // Once it has finished, the next pass applies the CRD as it is declared.
	}
	if err != nil { // It holds up this CRD, and not the bundle's certificates or repairs.
		outcome = crdmigrate.Outcome{Waiting: "cannot be migrated for now: " + p.secrets().Text(fault.Steady(err.Error())), RetryAfter: recheckEvery}
	} else if outcome.Finished {
		outcome.RetryAfter = time.Second
	}
	p.noteUnanswered(outcome.Waiting)
	m.migration, m.migrateAt = outcome, time.Now().Add(outcome.RetryAfter)
	p.wakeAt(m.migrateAt)
	return outcome
}
