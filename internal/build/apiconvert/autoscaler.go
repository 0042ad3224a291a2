package apiconvert

import (
	"encoding/json"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// metricTarget is a v2beta1 field that holds a target, with its v2 field and the type of target that it implies.
type metricTarget struct{ old, field, implies string }

var (
	utilization  = metricTarget{"targetAverageUtilization", "averageUtilization", "Utilization"}
	averageValue = metricTarget{"targetAverageValue", "averageValue", "AverageValue"}
	totalValue   = metricTarget{"targetValue", "value", "Value"}
)

// metricTargets lists the targets of each source of metrics. The first that is set decides the type.
var metricTargets = map[string][]metricTarget{
	"containerResource": {utilization, averageValue},
	"external":          {totalValue, averageValue},
	"object":            {{"averageValue", "averageValue", "AverageValue"}, totalValue},
	"pods":              {averageValue},
	"resource":          {utilization, averageValue},
}

func restructureMetrics(c *conversion) {
	for _, metric := range manifest.Maps(c.spec(), "metrics") {
		// In v2beta1 an object metric's target is the object, not the value to reach.
		if object := manifest.Map(metric, "object"); object["metric"] == nil {
			move(object, "target", "describedObject")
		}
		for name, targets := range metricTargets {
			restructureSource(manifest.Map(metric, name), targets)
		}
	}
}

func restructureSource(source manifest.Fields, targets []metricTarget) {
	move(source, "metricName", "metric", "name")
	move(source, "metricSelector", "metric", "selector")
	move(source, "selector", "metric", "selector")
	for _, target := range targets {
		if source[target.old] != nil {
			fill(source, target.implies, "target", "type")
			move(source, target.old, "target", target.field)
		}
	}
}

// behaviorAnnotation is where v2beta1 keeps spec.behavior, as JSON with capitalised keys.
const behaviorAnnotation = "autoscaling.alpha.kubernetes.io/behavior"

func liftBehavior(c *conversion) {
	annotations := manifest.Map(c.object, "metadata", "annotations")
	text, found := annotations[behaviorAnnotation].(string)
	if !found {
		return
	}
	delete(annotations, behaviorAnnotation)
	behavior, err := parseBehavior(text)
	if err != nil || !fill(c.spec(), behavior, "behavior") {
		c.differs("the annotation %s is dropped, as it is malformed or spec.behavior is set", behaviorAnnotation)
	}
}

func parseBehavior(text string) (manifest.Fields, error) {
	var behavior autoscalingv2.HorizontalPodAutoscalerBehavior
	if err := json.Unmarshal([]byte(text), &behavior); err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&behavior)
	dropNullsIn(fields)
	return fields, err
}

// followMovedTargets updates references to removed APIs. The controller finds an object by its group, so a reference
// to a Deployment in extensions would be accepted and never scale anything.
func followMovedTargets(c *conversion) {
	follow := func(reference manifest.Fields) bool {
		from := manifest.KindOf(reference)
		to, moved := successor(from, c.served)
		if moved {
			reference["apiVersion"] = to.GroupVersion().String()
		}
		return moved && to.Group != from.Group
	}
	follow(manifest.Map(c.spec(), "scaleTargetRef"))
	for i, metric := range entries(c.spec(), "metrics") {
		described := manifest.Map(metric, "object", "describedObject")
		if follow(described) {
			c.differs("spec.metrics[%d].object now asks the metrics adapter for the %s in %s",
				i, described["kind"], described["apiVersion"])
		}
	}
}
