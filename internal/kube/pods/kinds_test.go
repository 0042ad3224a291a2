package pods

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podsOf makes Pods, oldest first, from names of the form owner/hash/generation.
func podsOf(names string) (pods []corev1.Pod) {
	for i, name := range strings.Fields(names) {
		parts := strings.Split(name, "/")
		pods = append(pods, corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Name: name, CreationTimestamp: metav1.NewTime(time.Unix(int64(i), 0)),
			OwnerReferences: []metav1.OwnerReference{{Name: parts[0], Controller: new(true)}},
			Labels: map[string]string{
				"pod-template-hash": parts[1], "controller-revision-hash": parts[1], generationLabel: parts[2],
			},
		}})
	}
	return pods
}

func namesOf(pods []corev1.Pod) string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return strings.Join(names, " ")
}

func TestCurrentPodsOfADaemonSet(t *testing.T) {
	for name, c := range map[string]struct {
		pods    string
		updated int32
		want    string
	}{
		"a rollout under way":            {"d/a/2 d/b/3", 1, "d/b/3"},
		"one that has made no Pod yet":   {"d/a/2 d/a/2", 0, ""},
		"a template that has come back":  {"d/a/1 d/b/2 d/a/3", 2, "d/a/1 d/a/3"},
		"the same, before any Pod moved": {"d/a/1 d/a/1", 2, "d/a/1 d/a/1"},
	} {
		set := &appsv1.DaemonSet{Status: appsv1.DaemonSetStatus{UpdatedNumberScheduled: c.updated}}
		set.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "3"}
		NewWithT(t).Expect(namesOf(currentDaemons(set, podsOf(c.pods)))).To(Equal(c.want), name)
	}
}

func TestCurrentPodsOfADeploymentWithoutItsReplicaSets(t *testing.T) {
	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	pods := podsOf("web-a/a/ web-b/b/ web-canary-c/c/")
	NewWithT(t).Expect(namesOf(ofNewestSet(web, pods))).To(Equal("web-b/b/"))
}
