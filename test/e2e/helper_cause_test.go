package e2e_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const brokenWorkload = `
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec: {terminationGracePeriodSeconds: 0, containers: [{name: main, %[3]s}], %[4]s}
`

// installBroken creates a bundle of one workload until the spec ends, and returns what reads its message.
func installBroken(kind, name, container, pod string) func() string {
	GinkgoHelper()
	source := v1alpha1.Source{Inline: fmt.Sprintf(brokenWorkload, kind, name, container, pod)}
	b := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.PlatformBundleSpec{
		Phases: []v1alpha1.Phase{{Name: "main", Components: []v1alpha1.Component{{Name: "app", Source: source}}}},
	}}
	Expect(cluster.Create(ctx, b)).To(Succeed())
	DeferCleanup(func() { run("kubectl", "delete", "platformbundle", name, "--timeout", patience.String()) })
	return func() string {
		conditions := get(&v1alpha1.PlatformBundle{}, "", name).Status.Conditions
		if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
			return ready.Message
		}
		return ""
	}
}

// runCommandIn runs the command that a message has in backquotes.
func runCommandIn(message string) string {
	GinkgoHelper()
	return run(strings.Fields(strings.Split(message, "`")[1])...)
}
