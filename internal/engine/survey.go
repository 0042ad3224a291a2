package engine

import (
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// survey is the part of the preflight that looks at live objects: whose they are, and what a changed CRD costs them.
type survey struct {
	redefinition
	claims *claims
	bundle string
}

// surveyed is what a survey found, besides faults.
type surveyed struct {
	// existing holds the new objects that exist, and can be taken back.
	existing map[manifest.ID]bool
	// kept holds those of them that an uninstall would have left too, and that so prove no installation.
	kept     map[manifest.ID]bool
	cautions []string
}

func (s survey) run(ctx context.Context) (surveyed, []*fault.Fault) {
	found, faults := s.owners(ctx)
	var changed []*order.Step
	for _, phase := range s.plan.Phases {
		for _, step := range phase.Steps {
			if hash, held := s.applied[step.ID]; step.Definition != nil && !step.Preview && !step.Shared && hash != step.Hash && (held || found.existing[step.ID]) {
				changed = append(changed, step)
			}
		}
	}
	cautions, unsafe := s.assessAll(ctx, changed)
	found.cautions = cautions
	return found, append(faults, unsafe...)
}

// owners reports the objects that are another's, and returns those that exist and can be taken back.
func (s survey) owners(ctx context.Context) (found surveyed, faults []*fault.Fault) {
	p := s.plan
	var candidates []*order.Step
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			if _, held := s.applied[step.ID]; held || step.Unresolved || step.Preview || step.Shared || step.ID.Is(manifest.Namespace) {
				continue
			}
			if rival := s.claims.rival(s.bundle, step.ID); rival != "" && step.Shareable {
				faults = append(faults, takenMeanwhile(step).At(p.Place(step)))
			} else if rival != "" {
				faults = append(faults, fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
					"%s belongs to PlatformBundle %s: remove it here, or remove it there and let that bundle become Ready", step.ID, rival).At(p.Place(step)))
			} else {
				candidates = append(candidates, step)
			}
		}
	}
	found = surveyed{existing: map[manifest.ID]bool{}, kept: map[manifest.ID]bool{}}
	for i, object := range s.find(ctx, candidates) {
		if step := candidates[i]; object != nil && !object.Ours() && !object.Deleting && !s.mayTake(step, object) {
			faults = append(faults, conflict(step, object).At(p.Place(step)))
		} else if object != nil {
			found.existing[step.ID], found.kept[step.ID] = true, object.Keep || object.Deleting
		}
	}
	return found, faults
}

// find looks each object up. One that cannot be read counts as absent: a broken API must block only its own objects,
// and the first apply of an object is create-only in any case.
func (s survey) find(ctx context.Context, steps []*order.Step) []*live.Object {
	found := make([]*live.Object, len(steps))
	kinds := newKindCache(s.cluster)
	var jobs []func()
	for i, step := range steps {
		kind := kinds.get(step.ID.GroupKind())
		if kind == nil || len(kind.Served) == 0 || kind.Namespaced && s.cluster.Watches.Namespace(step.ID.Namespace) == nil {
			continue
		}
		ref := kind.Ref(servedVersion(kind, step.Version), step.ID)
		if step.ID.Is(manifest.CRD) {
			found[i], _ = s.cluster.Watches.Get(ref.Target(), ref.Key())
			continue
		}
		jobs = append(jobs, func() { found[i], _ = s.cluster.Read(ctx, ref) })
	}
	sideBySide(jobs)
	return found
}

// mayTake reports whether an object that is not the operator's may become the bundle's.
func (s survey) mayTake(step *order.Step, object *live.Object) bool {
	return adoptable(step) || s.plan.TakesFromCertManager(step.ID, object.IssuedFor, func(id manifest.ID) bool {
		_, held := s.applied[id]
		return held
	})
}

// adoptable: a mesh's CA is never adopted, as that would replace its key.
func adoptable(step *order.Step) bool {
	return step.Policy.Adopt && (step.Certificate == nil || !step.Certificate.Mesh)
}

func conflict(step *order.Step, object *live.Object) *fault.Fault {
	if step.Shareable {
		return takenMeanwhile(step)
	}
	if step.Certificate != nil && step.Certificate.Mesh {
		return fault.Blockedf(v1alpha1.ReasonMeshRootConflict, "%s", certs.MeshHasCA(step.ID))
	}
	return fault.Blockedf(v1alpha1.ReasonOwnershipConflict, "%s %s", step.ID, foreign(object))
}

// foreign completes a sentence about an object that exists and is not the operator's.
func foreign(object *live.Object) string {
	return "already exists and belongs to " + object.Installer + ": set adopt: true on the component to take it over, or remove it from the bundle"
}
