package execute

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// fixedFields lists, by built-in kind, the fields that cannot change. It spares them a dry run of other changes, and
// stands in for one that is denied.
var fixedFields = map[string]string{
	"ClusterRoleBinding":    "roleRef",
	"CSIDriver":             "spec.attachRequired spec.volumeLifecycleModes",
	"DaemonSet":             "spec.selector",
	"Deployment":            "spec.selector",
	"EndpointSlice":         "addressType",
	"IngressClass":          "spec.controller",
	"Job":                   "spec.template spec.selector spec.completions spec.completionMode spec.podFailurePolicy",
	"PersistentVolume":      "spec.csi spec.hostPath spec.local spec.nfs spec.nodeAffinity spec.volumeMode",
	"PersistentVolumeClaim": "spec.accessModes spec.selector spec.storageClassName spec.volumeMode spec.volumeName",
	"Pod":                   "spec",
	"PriorityClass":         "value preemptionPolicy",
	"ReplicaSet":            "spec.selector",
	"ResourceClaim":         "spec",
	"ResourceClaimTemplate": "spec",
	"ResourceQuota":         "spec.scopes spec.scopeSelector",
	"RoleBinding":           "roleRef",
	"RuntimeClass":          "handler",
	"Secret":                "type",
	"Service": "spec.clusterIP spec.clusterIPs spec.ipFamilies spec.healthCheckNodePort " +
		"spec.loadBalancerClass",
	"ServiceCIDR":           "spec.cidrs",
	"StatefulSet":           "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
	"StorageClass":          "provisioner parameters reclaimPolicy volumeBindingMode",
	"VolumeAttributesClass": "driverName parameters",
}

// suspects returns the fields of a change that the server is likely to refuse to change.
func suspects(p *Previewed) (fields []string) {
	if !manifest.BuiltIn(p.ID.Group) {
		return nil
	}
	paths := fixedFields[p.ID.Kind]
	if manifest.Get[bool](p.write.actual, "immutable") {
		paths += " binaryData data immutable"
	}
	for path := range strings.FieldsSeq(paths) {
		keys := strings.Split(path, ".")
		if !reflect.DeepEqual(manifest.Get[any](p.Before, keys...), manifest.Get[any](p.After, keys...)) {
			fields = append(fields, path)
		}
	}
	return fields
}

// previewRecreation asks by a dry run, as only the server knows what cannot change.
func (d dryRunner) previewRecreation(ctx context.Context, p *Previewed) error {
	w, fields := p.write, suspects(p)
	// The answer could cost the object its life, or is likely to stall the bundle.
	matters := fields != nil || p.Step.Policy.Recreate && !order.Protected(p.ID)
	if !matters && (manifest.BuiltIn(p.ID.Group) || !changesContent(p.Change)) {
		return nil
	}
	if !d.end.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, d.end)
		defer cancel()
	}
	body, err := json.Marshal(p.After)
	if err != nil {
		return err
	}
	_, _, err = d.Cluster.Apply(ctx, w.Ref, kube.Applied{Body: body, Manager: w.Manager(), DryRun: true})
	refused := apply.Immutable(err)
	switch {
	case refused != nil:
		fields = refused
	case err == nil, !matters:
		return nil
	case !apierrors.IsForbidden(err) && ctx.Err() == nil:
		if refusal := apply.Classify(err); refusal.Class != fault.Transient {
			p.Warning = "may be refused: in a dry run it " + d.redact(p.Step.Object, refusal.Detail)
		}
		return nil
	case fields == nil:
		p.Warning = "may be recreated: only a dry run can tell, and it was denied"
		return nil
	default:
		p.Warning = "is judged without the server, which denied a dry run"
	}
	w.Immutable = w.pinpoint(fields)
	d.decide(w)
	if w.action.Verb != decide.Recreate {
		return w.stalls()
	}
	w.keepReplicas()
	if err := apply.CheckRecreation(ctx, d.Cluster, w.Request); err != nil {
		if refusal := apply.Classify(err); refusal.Class == fault.Invalid {
			return fault.Invalidf(v1alpha1.ReasonObjectRejected, "%s", d.redact(p.Step.Object, refusal.Detail))
		}
	}
	p.Action, p.Why = decide.Recreate, w.action.Why
	return nil
}

// changesContent is false for a change of metadata alone.
func changesContent(c decide.Change) bool {
	before, after := maps.Clone(c.Before), maps.Clone(c.After)
	delete(before, "metadata")
	delete(after, "metadata")
	return !reflect.DeepEqual(before, after)
}
