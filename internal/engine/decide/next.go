package decide

import (
	"fmt"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// rule returns nil for an object that is not its case.
type rule func(*Object, Policy) *Action

// The rules for what a watch shows, and for what a request has found. The first that answers counts.
var (
	onWatch = []rule{expired, beingDeleted, namespaceIsThere, paused, unchanged, notOurs, outOfBounds, drifted, unread}
	onRead  = []rule{foundInstead, paused, drifted, rescoped, immutable}
)

// Next returns what is to be done about an object. Whether its turn has come is another question.
func Next(o *Object, policy Policy) Action {
	rules := onWatch
	if o.Read || o.Immutable != nil || o.Rescoped {
		rules = onRead
	}
	for _, rule := range rules {
		if action := rule(o, policy); action != nil {
			return *action
		}
	}
	return write(o)
}

func leave(o Outcome) *Action { return new(Leave(o)) }

// expired: a Job with a TTL goes when it has ended, and putting it back would run it again, for ever. One that is seen
// to go before it has ended is put back.
func expired(o *Object, _ Policy) *Action {
	ended := o.Recorded.Ended
	switch {
	case !o.Object.Expires, o.Recorded.Hash != o.Object.Hash, o.Live != nil && !o.Live.Deleting, ended == "":
		return nil
	case ended == health.JobFailed:
		return leave(Fails(v1alpha1.ReasonObjectFailed,
			"failed and has expired: fix the cause, and request a reconcile to run it again"))
	case ended == health.JobUnseen:
		return leave(Fails(v1alpha1.ReasonObjectFailed, hooks.WentUnseen))
	}
	return leave(Outcome{Applied: true, Ready: true})
}

// beingDeleted: an apply to such an object succeeds, and achieves nothing. It is created again once it is gone.
func beingDeleted(o *Object, _ Policy) *Action {
	if o.Live == nil || !o.Live.Deleting {
		return nil
	}
	return leave(Waits(o.Live.Health.Detail))
}

// namespaceIsThere: a Namespace that the bundle only uses needs nothing but to exist.
func namespaceIsThere(o *Object, _ Policy) *Action {
	if o.Live == nil || !o.Step.Placeholder && !o.NothingToSet() {
		return nil
	}
	return leave(InPlace(o.Live.Health))
}

// paused: someone has put a hot fix on the live object. The rollout goes on around it.
func paused(o *Object, _ Policy) *Action {
	if o.Live == nil || !o.Live.Paused || o.Live.UID != o.Recorded.UID {
		return nil
	}
	return reporting(o, v1alpha1.ReasonPaused, InPlace(o.Live.Health),
		"is paused: remove its annotation "+v1alpha1.PausedAnnotation+" to have it managed again")
}

func reporting(o *Object, reason v1alpha1.Reason, outcome Outcome, detail string) *Action {
	action := Leave(outcome)
	action.Drift = &Drift{Reason: reason, Message: o.Step.ID.String() + " " + detail}
	return &action
}

func unchanged(o *Object, _ Policy) *Action {
	if !o.Recorded.Holds(o.Request) {
		return nil
	}
	return &Action{Verb: None, Outcome: InPlace(o.Live.Health), Verified: true}
}

// notOurs: someone else has created the object, since the ownership check or in place of ours.
func notOurs(o *Object, policy Policy) *Action {
	if o.Live == nil || o.Mine(policy) {
		return nil
	}
	return leave(Fails(v1alpha1.ReasonOwnershipConflict, Foreign(o.Live)))
}

// outOfBounds covers the writes that the bundle's state rules out.
func outOfBounds(o *Object, policy Policy) *Action {
	// The difference may be our own newer apply, which a crash or a lost answer kept out of the inventory.
	mayBeNewer := o.Object != o.Step.Object && o.Live != nil && !o.Verified && !o.Intact()
	if mayBeNewer || policy.Suspended && !o.Repairs() {
		return leave(NotItsTurn)
	}
	return nil
}

// foundInstead: a request has met an object that no watch may show, and that cannot be written.
func foundInstead(o *Object, policy Policy) *Action {
	if o.Live == nil {
		return nil
	}
	newNamespace := o.CreateOnly && o.Step.ID.Is(manifest.Namespace)
	switch {
	case !o.Live.Deleting && !newNamespace && o.Mine(policy):
		return nil
	case o.Live.Deleting || o.Step.ID.Is(manifest.Namespace) || !policy.Built:
		outcome := Follows("was there already, and is looked at again")
		return &Action{Verb: Wait, Outcome: outcome, Retry: new(fault.Transient)}
	}
	outcome := Fails(v1alpha1.ReasonOwnershipConflict, Foreign(o.Live))
	return &Action{Verb: Wait, Outcome: outcome, Retry: new(fault.Blocked)}
}

// drifted settles the differences that are not to be put back, and those that have turned out to be none.
func drifted(o *Object, policy Policy) *Action {
	found := o.Difference
	if found == nil || !o.Repairs() {
		return nil
	}
	if !found.Any() {
		return notDrifted(o)
	}
	stays := Waits(found.String() + ", and is not put back")
	if o.Live != nil {
		stays = InPlace(o.Live.Health)
	}
	certificate := len(o.Overlay.Data) > 0 // One that is damaged is issued again, whatever the policy.
	switch {
	case policy.Suspended && !certificate:
		stays = Waits(found.String() + ", and is not repaired while the bundle is suspended")
		return reporting(o, v1alpha1.ReasonDriftDetected, stays, found.String())
	case policy.ReportDrift && !certificate:
		return reporting(o, v1alpha1.ReasonDriftDetected, stays, found.String())
	case o.Contested:
		detail := found.String() + ", again and again, so repairs are slowed: " + conflictRemedy(o)
		return reporting(o, v1alpha1.ReasonContested, stays, detail)
	}
	return nil
}

// notDrifted is for an object of which others have changed only what is theirs.
func notDrifted(o *Object) *Action {
	if !o.SameOverlay() || o.Recorded.Interim != o.Interim || o.Live == nil || o.Live.UID != o.Recorded.UID ||
		o.Live.Conversion != o.Object.Conversion && o.Live.OwnConversion {
		return nil
	}
	return &Action{Verb: None, Outcome: InPlace(o.Live.Health), Verified: true}
}

func conflictRemedy(o *Object) string {
	if o.Difference.Missing {
		return "stop whoever deletes it, or remove it from the bundle"
	}
	return fmt.Sprintf(
		"stop that writer, or give component %s the rule ignore: [{target: {kind: %s, name: %s}, paths: [%s]}]",
		o.Step.Component, o.Step.ID.Kind, o.Step.ID.Name, o.Difference.Changes[0].Pointer)
}

// unread: a watch can tell that our fields have changed, but not which, nor whether that is for another to do.
func unread(o *Object, _ Policy) *Action {
	needed := o.Recorded.UID != "" || o.Recorded.Existed // It may only lack our label, and so a place in the watch.
	if o.Live != nil {
		pureDrift := o.Repairs() && o.SameOverlay() && o.Recorded.Interim == o.Interim
		shared := o.Object.Pod != nil || o.Step.Autoscaled || o.Live.Replicas != nil ||
			len(o.Step.IgnoredPaths)+len(o.Step.IgnoredManagers) > 0
		needed = pureDrift || shared || !o.Intact() || manifest.HasPlaceholder(o.Object.Fields())
	}
	if !needed {
		return nil
	}
	return &Action{Verb: NeedLive}
}

// rescoped: a CRD's scope changes only by deleting it.
func rescoped(o *Object, _ Policy) *Action {
	switch {
	case !o.Rescoped:
		return nil
	case o.Live.Keep:
		outcome := Fails(v1alpha1.ReasonUnsafeCRDChange,
			"changes its scope, which takes deleting it, and is marked keep: remove that annotation from the live CRD")
		return &Action{Verb: Wait, Outcome: outcome, Retry: new(fault.Blocked)}
	}
	return &Action{Verb: Recreate, Why: "changes its scope"}
}

// immutable answers a write that changes fields which cannot change.
func immutable(o *Object, _ Policy) *Action {
	if o.Immutable == nil {
		return nil
	}
	id, fields, remedy := o.Step.ID, strings.Join(o.Immutable, ", "), ""
	binding := id.Is(manifest.RoleBinding) || id.Is(manifest.ClusterRoleBinding) // A binding holds no state.
	leftByHook := hooks.Runs(id) && o.Live.Hook && o.Live.Ended != "" && o.Recorded.UID != o.Live.UID
	switch {
	case order.Protected(id) || o.Recorded.Protected:
		remedy = "undo that, since an object that may hold data is never recreated"
	case o.Live.Keep:
		remedy = "undo that, since an object that is marked keep is never recreated"
	case binding || leftByHook || o.Step.Policy.Recreate:
		return &Action{Verb: Recreate, Why: fields + " cannot change"}
	default:
		remedy = "undo that, or set recreate: true on the component to have the object deleted and created again"
	}
	outcome := Fails(v1alpha1.ReasonImmutableField, "changes "+fields+", which cannot change: "+remedy)
	return &Action{Verb: Wait, Outcome: outcome, Retry: new(fault.Invalid)}
}

// write names the write that no rule has held back.
func write(o *Object) Action {
	adopts := o.Recorded.UID == "" && !o.Guest
	switch {
	case o.Live == nil && o.Recorded.UID != "":
		return Action{Verb: Create, Why: "was deleted"}
	case o.Live == nil:
		return Action{Verb: Create}
	case adopts && o.Live.Ours() && o.Live.LabelOptional:
		return Action{Verb: Adopt, Why: "left by a PlatformBundle"}
	case adopts && o.Live.Ours():
		return Action{Verb: Adopt, Why: "left by PlatformBundle " + o.Live.Bundle}
	case adopts:
		return Action{Verb: Adopt, Why: "from " + o.Live.Installer}
	case o.Repairs() && o.Difference.Any():
		return Action{Verb: Update, Why: o.Difference.String()}
	case !o.SameOverlay() && len(o.Overlay.Data) > 0:
		return Action{Verb: Update, Why: "gets a new certificate or CA"}
	case !o.SameOverlay() && len(o.Overlay.CABundles) > 0:
		return Action{Verb: Update, Why: "gets the bundle's CA"}
	}
	return Action{Verb: Update}
}
