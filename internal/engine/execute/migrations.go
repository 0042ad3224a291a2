package execute

import (
	"cmp"
	"context"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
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

// Migrations is how a pass left the CRDs whose old versions are being retired.
type Migrations struct {
	Status  []v1alpha1.MigrationStatus
	Waiting []string
	Failure *fault.Fault
}

// Migrator moves the objects of a bundle's CRDs to their storage version.
type Migrator struct{ *Scope }

// Migrate retires old versions. That waits until every phase is ready, as a later one may bring the conversion webhook.
// Whether there is work is read from the live CRD, so no crash can lose it.
func (g Migrator) Migrate(ctx context.Context, open bool) Migrations {
	var found Migrations
	deadline := time.Now().Add(migrationBudget)
	for step := range g.plan().InOrder() {
		if !g.Unmigrated(step) {
			continue
		}
		entry, status := g.entry(step.ID), v1alpha1.MigrationStatus{CRD: step.ID.Name, Stage: stagePending}
		if open {
			outcome := g.advanceMigration(ctx, step, entry, time.Until(deadline))
			found.Waiting = append(found.Waiting,
				step.ID.String()+" "+cmp.Or(g.Secrets().Text(outcome.Waiting), "is about to drop its old versions"))
			if len(outcome.Losses) > 0 && found.Failure == nil {
				found.Failure = prepare.UnsafeChange(step.ID, outcome.Losses, g.Revisions.Consent(g.Goal))
				found.Failure.Message = g.plan().Place(step) + ": " + step.ID.String() + " " + found.Failure.Message
			}
		}
		if m := entry.Migration; m != nil && m.Hash == step.Hash {
			status.Stage, status.Done, status.Total = cmp.Or(m.Stage, stagePending), m.Done, m.Total
		}
		if len(found.Status) < maxMigrations {
			found.Status = append(found.Status, status)
		}
	}
	return found
}

// Unmigrated reports whether a step is a CRD that is in place and has not released an old version yet.
func (g Migrator) Unmigrated(step *order.Step) bool {
	entry := g.entry(step.ID)
	if step.Definition == nil || entry == nil || entry.Hash != step.Hash {
		return false
	}
	crd := g.Cluster.Watches.NamedCRD(step.ID.Name)
	if crd != nil && crd.UID == entry.UID && (entry.Interim || len(crd.Definition.Stored) > 1) {
		return true
	}
	entry.Migration = nil
	return false
}

func (g Migrator) advanceMigration(
	ctx context.Context, step *order.Step, entry *store.Entry, budget time.Duration,
) crdmigrate.Outcome {
	m := g.Memory.of(step.ID)
	if entry.Migration == nil || entry.Migration.Hash != step.Hash {
		entry.Migration, m.migrateAt = &store.Migration{Hash: step.Hash}, time.Time{}
		m.migration = crdmigrate.Outcome{Waiting: "waits for its turn"}
	}
	if budget <= 0 || time.Now().Before(m.migrateAt) {
		g.Clock.WakeIn(time.Until(m.migrateAt))
		return m.migration
	}
	// An unused entry may be meant for the next revision, so it is taken only once this migration proves to need it.
	consent := g.Revisions.Consent(g.Goal)
	accepted := consent.Used(step.ID.Name) && consent.Covers(step.Object)
	progress, outcome, err := crdmigrate.Advance(ctx, g.Cluster,
		step.Fields(), entry.Migration.Progress, accepted, budget)
	if progress != entry.Migration.Progress {
		entry.Migration.Progress = progress
		g.Clock.WakeIn(0) // Once it has finished, the next pass applies the CRD as it is declared.
	}
	switch {
	case err != nil: // It holds up this CRD, and not the bundle's certificates or repairs.
		outcome = crdmigrate.Outcome{Waiting: "cannot be migrated for now: " + g.quote(err), RetryAfter: RecheckEvery}
	case outcome.Finished:
		outcome.RetryAfter = time.Second
	case len(outcome.Losses) > 0:
		taken := g.Revisions.UseConsent(g.Goal, step.Object)
		if taken {
			outcome = crdmigrate.Outcome{Waiting: "is about to be migrated with its loss", RetryAfter: time.Second}
		}
	}
	g.NoteUnanswered(outcome.Waiting)
	m.migration, m.migrateAt = outcome, time.Now().Add(outcome.RetryAfter)
	g.Clock.WakeAt(m.migrateAt)
	return outcome
}
