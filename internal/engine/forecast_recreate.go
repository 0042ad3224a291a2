package engine

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// fixedFields lists, by built-in kind, the fields whose change is worth a dry run. The server has the last word.
var fixedFields = map[string]string{
	"ClusterRoleBinding":    "roleRef",
	"CSIDriver":             "spec.attachRequired spec.volumeLifecycleModes",
	"DaemonSet":             "spec.selector",
	"Deployment":            "spec.selector",
	"IngressClass":          "spec.controller",
	"Job":                   "spec.template spec.selector spec.completions spec.completionMode spec.podFailurePolicy",
	"PersistentVolume":      "spec.csi spec.hostPath spec.local spec.nfs spec.nodeAffinity spec.volumeMode",
	"PersistentVolumeClaim": "spec.accessModes spec.selector spec.storageClassName spec.volumeMode spec.volumeName",
	"Pod":                   "spec",
	"PriorityClass":         "value preemptionPolicy",
	"ReplicaSet":            "spec.selector",
	"RoleBinding":           "roleRef",
	"RuntimeClass":          "handler",
	"Secret":                "type",
	"Service":               "spec.clusterIP spec.loadBalancerClass",
	"StatefulSet":           "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
	"StorageClass":          "provisioner parameters reclaimPolicy volumeBindingMode",
}

// suspects returns the fields of a change that the server is likely to refuse to change.
func suspects(p *prospect, actual manifest.Fields) (fields []string) {
	if !manifest.BuiltIn(p.ID.Group) {
		return nil
	}
	paths := fixedFields[p.ID.Kind]
	if manifest.Get[bool](actual, "immutable") {
		paths += " binaryData data immutable"
	}
	for path := range strings.FieldsSeq(paths) {
		if keys := strings.Split(path, "."); !reflect.DeepEqual(manifest.Get[any](p.Before, keys...), manifest.Get[any](p.After, keys...)) {
			fields = append(fields, path)
		}
	}
	return fields
}

// foreseeRecreation is the one place that needs a dry run, as only the server knows what cannot change. It asks where
// that is likely, and wherever the answer could cost the object its life.
func (s *seer) foreseeRecreation(ctx context.Context, p *prospect, actual manifest.Fields) error {
	w, fields := p.write, suspects(p, actual)
	if fields == nil && (!p.step.Policy.Recreate || order.Protected(p.ID)) {
		return nil
	}
	body, err := json.Marshal(p.After)
	if err != nil {
		return err
	}
	_, _, err = s.cluster.Apply(ctx, w.Ref, kube.Applied{Body: body, Manager: w.Manager(), DryRun: true})
	switch refused := apply.Immutable(err); {
	case err == nil:
		return nil
	case refused != nil:
		fields = refused
	case !apierrors.IsForbidden(err):
		if refusal := apply.Classify(err); refusal.Class != fault.Transient {
			p.warning = "may be refused: in a dry run it " + s.redact(w.Object, refusal.Detail)
		}
		return nil
	case fields == nil:
		p.warning = "may be recreated: only a dry run can tell, and it was denied"
		return nil
	default:
		p.warning = "is judged without the server, which denied a dry run"
	}
	_, err = s.recreate(ctx, w, fields)
	if _, ruledOut := errors.AsType[*fault.Fault](err); ruledOut {
		return err
	} else if refusal := apply.Classify(err); !errors.Is(err, readonly.ErrDelete) && refusal.Class == fault.Invalid {
		return fault.Invalidf(v1alpha1.ReasonObjectRejected, "%s", s.redact(w.Object, refusal.Detail))
	}
	p.Action, p.Why = Recreate, strings.Join(w.pinpoint(fields), ", ")+" cannot change"
	// A StatefulSet's pods outlive it.
	p.Restarts = p.Restarts || p.step.Pod != nil && p.ID.Group == "apps" && p.ID.Kind != "StatefulSet"
	return nil
}
