package manifest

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
