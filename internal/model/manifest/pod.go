package manifest

import "k8s.io/apimachinery/pkg/runtime/schema"

// Pod describes the pods of a workload.
type Pod struct {
	Labels map[string]string
}

var podTemplatePaths = map[schema.GroupKind][]string{
	BarePod:                              nil,
	{Kind: "ReplicationController"}:      {"spec", "template"},
	{Group: "apps", Kind: "DaemonSet"}:   {"spec", "template"},
	{Group: "apps", Kind: "Deployment"}:  {"spec", "template"},
	{Group: "apps", Kind: "ReplicaSet"}:  {"spec", "template"},
	{Group: "apps", Kind: "StatefulSet"}: {"spec", "template"},
	{Group: "batch", Kind: "CronJob"}:    {"spec", "jobTemplate", "spec", "template"},
	Job:                                  {"spec", "template"},
}

// PodTemplate returns the part of a workload that holds its pods' metadata and spec, and nil for another kind.
// Nothing is copied.
func PodTemplate(fields Fields) Fields {
	path, isWorkload := podTemplatePaths[KindOf(fields).GroupKind()]
	switch {
	case !isWorkload:
		return nil
	case path == nil:
		return fields
	}
	return Map(fields, path...)
}

// podUses lists the objects that a pod spec names.
func podUses(namespace string, spec Fields) []ID {
	var uses []ID
	add := func(kind schema.GroupKind, namespace, name string) {
		if name != "" {
			uses = append(uses, NewID(kind, namespace, name))
		}
	}
	add(schema.GroupKind{Kind: "ServiceAccount"}, namespace, Text(spec, "serviceAccountName"))
	add(schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}, "", Text(spec, "priorityClassName"))
	add(schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}, "", Text(spec, "runtimeClassName"))
	for _, secret := range Maps(spec, "imagePullSecrets") {
		add(Secret, namespace, Text(secret, "name"))
	}
	for _, volume := range Maps(spec, "volumes") {
		add(ConfigMap, namespace, Text(volume, "configMap", "name"))
		add(Secret, namespace, Text(volume, "secret", "secretName"))
		add(VolumeClaim, namespace, Text(volume, "persistentVolumeClaim", "claimName"))
		for _, source := range Maps(volume, "projected", "sources") {
			add(ConfigMap, namespace, Text(source, "configMap", "name"))
			add(Secret, namespace, Text(source, "secret", "name"))
		}
	}
	for _, container := range append(Maps(spec, "initContainers"), Maps(spec, "containers")...) {
		for _, source := range Maps(container, "envFrom") {
			add(ConfigMap, namespace, Text(source, "configMapRef", "name"))
			add(Secret, namespace, Text(source, "secretRef", "name"))
		}
		for _, variable := range Maps(container, "env") {
			add(ConfigMap, namespace, Text(variable, "valueFrom", "configMapKeyRef", "name"))
			add(Secret, namespace, Text(variable, "valueFrom", "secretKeyRef", "name"))
		}
	}
	return uses
}

// IsWorkload reports whether an object is of a kind that runs pods.
func IsWorkload(id ID) bool {
	_, found := podTemplatePaths[id.GroupKind()]
	return found
}

// ScaleTarget returns the workload that a HorizontalPodAutoscaler targets, and zero for any other object.
func ScaleTarget(object Fields) ID {
	id, target := IDOf(object), Map(object, "spec", "scaleTargetRef")
	if id.Group != "autoscaling" || target == nil {
		return ID{}
	}
	return NewID(KindOf(target).GroupKind(), id.Namespace, Text(target, "name"))
}

// Strategy is how a workload replaces its pods.
type Strategy struct {
	// Field is the strategy's field in the spec, and Type its type.
	Field, Type string
	// Rolling means that it has parameters for a rolling update.
	Rolling bool
}

// StrategyOf returns zero for an object that sets no strategy.
func StrategyOf(object Fields) Strategy {
	for _, field := range []string{"strategy", "updateStrategy"} {
		if strategy := Map(object, "spec", field); strategy != nil && KindOf(object).Group == "apps" {
			return Strategy{Field: field, Type: Text(strategy, "type"), Rolling: strategy["rollingUpdate"] != nil}
		}
	}
	return Strategy{}
}
