package crdmigrate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Assessment is what applying a CRD would mean for its objects.
type Assessment struct {
	// Migrate means that Advance has work to do: the storage version moves, an earlier move is unfinished, or a
	// version goes.
	Migrate bool
	// Rescoped means that the scope changes, which takes deleting the CRD. It comes with a loss, and no migration.
	Rescoped bool
	// Losses and Warnings are sentences. A warning costs no data.
	Losses, Warnings []string
}

// Assess compares a CRD with the live one and, if the change can hurt any, with its objects. It writes nothing. What
// a conversion webhook that does not run yet will make of the objects is left to Advance.
//
// rewritten reports the objects that the caller is about to change or delete. Fields that only the caller has set in
// those, and cannot set again, are not in use. It may be nil.
func Assess(
	ctx context.Context, c *kube.Cluster, desired manifest.Fields, rewritten func(manifest.ID) bool,
) (Assessment, error) {
	wanted := definitionOf(desired)
	live, err := readLive(ctx, c, wanted)
	if live == nil || wanted.storage == "" { // The server refuses a CRD with no storage version, and says why.
		return Assessment{}, err
	}
	if live.Namespaced != wanted.Namespaced {
		return assessRescope(ctx, c, live, wanted)
	}
	assessment := Assessment{Migrate: len(live.StoredBeside(wanted.storage))+len(live.DroppedBy(wanted.Definition)) > 0}
	if !live.established() { // It has never been served, so it has no objects.
		return assessment, nil
	}
	dropsWebhook := live.hasWebhook() && !wanted.hasWebhook() && live.ownsWebhook()
	if dropsWebhook {
		assessment.Losses, err = assessWebhookDrop(ctx, c, live, wanted)
		if err != nil || len(assessment.Losses) > 0 {
			return assessment, err
		}
	}
	converts := wanted.hasWebhook() || live.hasWebhook() && !dropsWebhook
	assessment.Losses, assessment.Warnings, err = assessObjects(ctx, c,
		live, routes(live, asApplied(live, wanted), converts), rewritten)
	for _, version := range live.StoredBeside(wanted.storage) {
		if converts && slices.Contains(wanted.Versions, version) && !wanted.serves(version) {
			assessment.Warnings = append(assessment.Warnings,
				"what the webhook drops from "+version+" cannot be checked, as that version is not served")
		}
	}
	if len(live.Served) == 0 &&
		(assessment.Migrate || !wanted.schema(wanted.storage).Covers(live.schema(live.storage))) {
		assessment.Warnings = append(assessment.Warnings,
			"its objects were not checked against the new schema, as it serves no version")
	}
	return assessment, err
}

// asApplied returns desired with the live spec.preserveUnknownFields, where an apply would leave that in place.
func asApplied(live, desired *definition) *definition {
	const key = "preserveUnknownFields"
	spec := maps.Clone(manifest.Map(desired.fields, "spec"))
	if spec[key] != nil || !manifest.Get[bool](live.fields, "spec", key) || live.ours("f:spec", "f:"+key) {
		return desired
	}
	spec[key] = true
	return definitionOf(manifest.Fields{"spec": spec})
}

func assessRescope(ctx context.Context, c *kube.Cluster, live, desired *definition) (Assessment, error) {
	loss := fmt.Sprintf("spec.scope changes from %s to %s, which takes deleting the CRD with ",
		manifest.Text(live.fields, "spec", "scope"), manifest.Text(desired.fields, "spec", "scope"))
	victims := "any objects that it has"
	if live.established() && len(live.Served) > 0 {
		objects, err := census(ctx, c, live.collection(live.Served[0]))
		if err != nil && !conversionFailed(err) {
			return Assessment{}, err
		}
		if objects.count > 0 {
			victims = objects.String()
		}
	}
	return Assessment{Rescoped: true, Losses: []string{loss + victims}}, nil
}

func assessObjects(
	ctx context.Context, c *kube.Cluster, live *definition, routes []route, rewritten func(manifest.ID) bool,
) (losses, warnings []string, err error) {
	all := tally{}
	for _, r := range routes {
		found := tally{}
		err := eachObject(ctx, c, live.collection(r.version), func(object manifest.Fields) error {
			found.add(object, r.findings(object, rewritten != nil && rewritten(manifest.IDOf(object))))
			return nil
		})
		if conversionFailed(err) { // A change that only fixes the webhook, or only adds, has no routes.
			losses = append(losses,
				fmt.Sprintf("the schema narrows, and its objects cannot be checked at %s while %s does not "+
					"convert them", r.version, live.webhook()))
		} else if err != nil {
			return nil, nil, err
		}
		all.merge(found)
	}
	return append(losses, all.sentences(true, false)...), all.sentences(false, false), nil
}
