package apiconvert

import (
	"math"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// inheritTemplateLabels gives the selector and the object's own labels their old default, the pod template's labels.
func inheritTemplateLabels(c *conversion) {
	labels := manifest.Map(c.spec(), "template", "metadata", "labels")
	if len(labels) == 0 {
		if c.spec()["selector"] == nil {
			c.refuse("it has no spec.selector, and no labels in spec.template to make one from: add both")
		}
		return
	}
	if fill(c.spec(), manifest.Fields{"matchLabels": runtime.DeepCopyJSON(labels)}, "selector") {
		c.differs("spec.selector is made from the pod template's labels, which can then no longer change")
	}
	metadata := manifest.Map(c.object, "metadata")
	if own, isMap := metadata["labels"].(manifest.Fields); isMap && len(own) == 0 {
		delete(metadata, "labels")
	}
	fill(metadata, runtime.DeepCopyJSON(labels), "labels")
}

// keepRolloutOneByOne keeps one pod where apps/v1 would take 25%.
func keepRolloutOneByOne(c *conversion) {
	if strategy := manifest.Text(c.spec(), "strategy", "type"); strategy == "" || strategy == "RollingUpdate" {
		fill(c.spec(), int64(1), "strategy", "rollingUpdate", "maxSurge")
		fill(c.spec(), int64(1), "strategy", "rollingUpdate", "maxUnavailable")
	}
}

// keepUnlimitedRollouts uses the value that the Deployment controller reads as no limit.
func keepUnlimitedRollouts(c *conversion) {
	fill(c.spec(), int64(math.MaxInt32), "progressDeadlineSeconds")
	fill(c.spec(), int64(math.MaxInt32), "revisionHistoryLimit")
}

// keepShortHistory keeps two revisions where apps/v1 would keep ten.
func keepShortHistory(c *conversion) { fill(c.spec(), int64(2), "revisionHistoryLimit") }

// keepUpdateOnDelete keeps a change of template from restarting pods, as it would in apps/v1.
func keepUpdateOnDelete(c *conversion) { fill(c.spec(), "OnDelete", "updateStrategy", "type") }

// dropRollback removes a one-time command, which would undo every apply.
func dropRollback(c *conversion) {
	if take(c.spec(), "rollbackTo") != nil {
		c.differs("spec.rollbackTo is dropped, so no rollback is started")
	}
}

// dropTemplateGeneration removes a counter that the server keeps.
func dropTemplateGeneration(c *conversion) { delete(c.spec(), "templateGeneration") }

// noPodLabel is the label that Kubernetes' own conversion requires in order to select no pod.
const noPodLabel = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match"

// keepEmptySelectorEmpty keeps an empty selector selecting no pod. In policy/v1 it would select all of a namespace,
// and could block every drain.
func keepEmptySelectorEmpty(c *conversion) {
	selector := manifest.Map(c.spec(), "selector")
	if len(manifest.Map(selector, "matchLabels")) == 0 {
		fill(selector, []any{manifest.Fields{"key": noPodLabel, "operator": "Exists"}}, "matchExpressions")
	}
}
