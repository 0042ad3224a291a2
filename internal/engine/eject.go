package engine

import (
	"github.com/platformbundle/operator/api/v1alpha1"
)

// ejectingReport tells the plugin that the operator has stopped writing, and a person how to go on.
func ejectingReport(bundle *v1alpha1.PlatformBundle) Report {
	command := "kubectl bundle eject " + bundle.Name
	if component := bundle.Annotations[v1alpha1.EjectAnnotation]; component != v1alpha1.EjectAll {
		command += " --component " + component
	}
	return Report{Status: *bundle.Status.DeepCopy(), Verdict: Verdict{
		Reconciling: true, Reason: v1alpha1.ReasonEjecting,
		Message: "nothing is rolled out, repaired or renewed while objects are given to Helm; " +
			"if that was interrupted, run `" + command + "` again",
	}}
}

// serveEject releases the objects of a component that has been ejected.
func (in intake) serveEject() {
	for id := range in.Revisions.Eject(in.Goal, in.Cluster.Surroundings(), in.Clock.Now) {
		in.Memory.Forget(id)
		in.mover.leaving = true
	}
}
