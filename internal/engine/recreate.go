package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// recreate answers a write that was refused for changing fields that cannot change. It runs beside others.
func (p *pass) recreate(ctx context.Context, w *write, fields []string) (apply.Result, error) {
	id := w.step.ID
	refuse := func(remedy string) (apply.Result, error) {
		return apply.Result{}, fault.Invalidf(v1alpha1.ReasonImmutableField, "changes %s, which cannot change: %s", strings.Join(w.pinpoint(fields), ", "), remedy)
	}
	switch binding := id.Is(manifest.RoleBinding) || id.Is(manifest.ClusterRoleBinding); { // A binding holds no state.
	case order.Protected(id) || w.entry.Protected:
		return refuse("undo that, since an object that may hold data is never recreated")
	case w.Live.Keep:
		return refuse("undo that, since an object that is marked keep is never recreated")
	case hooks.Runs(id) && w.Live.Hook && w.Live.Ended != "" && w.entry.UID != w.Live.UID: // A hook's run has left it.
	case !binding && !w.step.Policy.Recreate:
		return refuse("undo that, or set recreate: true on the component to have the object deleted and created again")
	}
	// Replicas that are another's go over to the new object, or its surviving pods would be scaled away.
	replicas := w.Live.Replicas
	if declared, ours := manifest.Map(w.Form, "spec")["replicas"].(int64); ours {
		replicas = &declared
	}
	p.judging.Lock()
	p.memo(id).replicas = replicas
	p.judging.Unlock()
	w.Form = withReplicas(w.Object, replicas)
	return apply.Recreate(ctx, p.cluster, w.Request)
}

func withReplicas(object *manifest.Object, replicas *int64) manifest.Fields {
	fields := object.Fields()
	if spec := manifest.Map(fields, "spec"); spec != nil && replicas != nil {
		spec["replicas"] = *replicas
	}
	return fields
}

// changeableInStatefulSet lists what the server lets change. It refuses any other change with the field "spec".
var changeableInStatefulSet = []string{
	"minReadySeconds", "ordinals", "persistentVolumeClaimRetentionPolicy", "replicas", "revisionHistoryLimit", "template", "updateStrategy",
}

// pinpoint names the fields behind a refusal of the whole spec, where it can.
func (w *write) pinpoint(fields []string) []string {
	var exact []string
	for _, key := range w.differing {
		if w.step.ID.Kind != "StatefulSet" || !slices.Contains(changeableInStatefulSet, key) {
			exact = append(exact, "spec."+key)
		}
	}
	if exact == nil || !slices.Equal(fields, []string{"spec"}) {
		return fields
	}
	return exact
}
