package decide

import (
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Leaving is all that is known of an object that leaves a bundle.
type Leaving struct {
	Bundle   string
	Recorded *store.Entry
	// Read means that Live, which may be nil, is known.
	Read bool
	Live *live.Object

	// Uninstall means that the whole bundle goes, and Purge that its data goes too.
	Uninstall, Purge bool
	// Unproven means that the inventory has outlived the render that it was made from.
	Unproven bool
	// Orphaned means that its component's deletionPolicy is Orphan.
	Orphaned bool
	// IsHook means that the current release has it as a hook, and ToCertManager that it leaves it to cert-manager.
	IsHook, ToCertManager bool
	// HeldElsewhere means that another bundle's inventory lists it.
	HeldElsewhere bool
}

// Labelled reports whether the live object is marked as this bundle's.
func (l *Leaving) Labelled() bool {
	return l.Live.MayBeOf(l.Bundle) && (l.Live.Bundle == l.Bundle || !l.Recorded.Existed)
}

// Removal returns what is to be done about an object that leaves. None means that it is gone, or as good as gone.
// Update is for a Namespace that loses what the bundle has set as a guest.
func Removal(l *Leaving) Action {
	keep := func(why string) Action { return Action{Verb: Keep, Why: why} }
	switch {
	case !l.Uninstall && l.Unproven:
		return keep("the stored render was lost, and rebuilt state prunes nothing")
	case !l.Uninstall && l.IsHook:
		return keep("it is a hook now")
	case !l.Uninstall && l.ToCertManager:
		return keep("cert-manager renews it now")
	case l.Recorded.Orphan:
		return keep("it was there before the revision that was rolled back")
	case l.Orphaned:
		return keep("its component's deletionPolicy is Orphan")
	case l.Uninstall && !l.Recorded.Held():
		return keep("the adoption of Helm release " + l.Recorded.HelmRelease + " has not finished")
	case !l.Read:
		return Action{Verb: NeedLive}
	case l.Live == nil:
		return Action{Verb: None}
	}
	namespace, labelled := l.Recorded.Is(manifest.Namespace), l.Labelled()
	ofHelm := !l.Recorded.Held()
	spared := !l.Purge && (order.Protected(l.Recorded.ID) || l.Recorded.Protected)
	switch {
	case ofHelm && l.Live.HelmRelease != l.Recorded.HelmRelease:
		return keep("it no longer has the annotations of Helm release " + l.Recorded.HelmRelease)
	case namespace && !labelled && !l.Live.Deleting && l.Live.Fingerprints[live.GuestManager(l.Bundle)] != "":
		return Action{Verb: Update, Why: "loses the labels and annotations that the bundle has set"}
	case namespace && !labelled && !ofHelm:
		return Action{Verb: None}
	case !labelled && !ofHelm && l.Live.UID != l.Recorded.UID:
		return keep("it is not the object that the bundle created")
	case !labelled && l.HeldElsewhere:
		return keep("it now belongs to another bundle")
	case l.Live.Deleting && (namespace || spared):
		return Action{Verb: None}
	case l.Live.Deleting:
		return Action{Verb: Wait, Why: l.Live.Health.Detail}
	case l.Live.Keep:
		return keep("it is marked keep")
	case l.Live.Paused && !l.Uninstall:
		return keep("it is paused")
	case spared:
		return keep("deleting it could lose data; delete it by hand if it is no longer needed")
	}
	return Action{Verb: Delete}
}
