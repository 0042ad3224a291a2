package fleet_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

const (
	// settingsBundle makes the ConfigMap settings, from the var version and the cluster's name and size.
	settingsBundle = `{vars: {version: one}, phases: [{name: main, components: [{name: app, namespace: %s, substitute: true,
		source: {inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings},
			data: {version: '${version}', cluster: '${cluster.name}', size: '${cluster.labels.size:=any}'}}"}}]}]}`
	canaryFirst = `stages: [{name: canary, selector: {matchLabels: {ring: canary}}}, {name: rest}]`
	manualRest  = `stages: [{name: canary, selector: {matchLabels: {ring: canary}}}, {name: rest, approval: Manual}]`
)

// platform is the spec's fleet, which is named as its namespace is.
type platform struct{ *v1alpha1.PlatformFleet }

// createPlatform creates a fleet of settingsBundle, with further fields of its spec in YAML's flow style.
func createPlatform(fields ...string) platform {
	GinkgoHelper()
	return createPlatformOf(fmt.Sprintf(settingsBundle, namespace), fields...)
}

func createPlatformOf(bundle string, fields ...string) platform {
	GinkgoHelper()
	hubCluster.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: %[1]s},
		spec: {clusters: {namespace: %[1]s}, bundle: %s, %s}}`, namespace, bundle, strings.Join(fields, ", "))
	return platform{&v1alpha1.PlatformFleet{ObjectMeta: metav1.ObjectMeta{Name: namespace}}}
}

// listWithCanary lists alpha as the canary, and the other two.
func listWithCanary() {
	GinkgoHelper()
	alpha.list("ring=canary")
	beta.list()
	gamma.list()
}

func (p platform) change(format string, args ...any) {
	GinkgoHelper()
	hubCluster.patch(p.PlatformFleet, "spec: {"+format+"}", args...)
}

func (p platform) ship(version string) {
	GinkgoHelper()
	p.change(`bundle: {vars: {version: %s}}`, version)
}

// shipBroken ships a bundle that no member can build.
func (p platform) shipBroken() {
	GinkgoHelper()
	p.change(`bundle: {vars: {version: null}}`)
}

func (p platform) annotate(key, value string) {
	GinkgoHelper()
	hubCluster.patch(p.PlatformFleet, `metadata: {annotations: {%s: %q}}`, key, value)
}

// summary is the fleet's reason and each stage's state, once the status is of the present spec.
func (p platform) summary() (string, error) {
	var now v1alpha1.PlatformFleet
	err := hubCluster.Get(ctx, client.ObjectKeyFromObject(p.PlatformFleet), &now)
	if *p.PlatformFleet = now; err != nil || p.Status.ObservedGeneration != p.Generation {
		p.Name = namespace
		return "", err
	}
	words := []string{p.readiness().Reason}
	for _, stage := range p.Status.Stages {
		words = append(words, string(stage.State))
	}
	return strings.Join(words, " "), nil
}

func (p platform) readiness() *metav1.Condition {
	return meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady)
}

// await waits for a summary that starts with the given one.
func (p platform) await(summary string) platform {
	GinkgoHelper()
	Eventually(p.summary).Should(HavePrefix(summary))
	return p
}

func (p platform) awaitRevision(number int, summary string) platform {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(p.summary()).To(HavePrefix(summary))
		g.Expect(p.Status.History).NotTo(BeEmpty())
		g.Expect(p.Status.History[0].Revision).To(BeEquivalentTo(number))
	}).Should(Succeed())
	return p
}

func (p platform) approveRest() {
	GinkgoHelper()
	p.annotate(v1alpha1.ApproveAnnotation, p.await("AwaitingApproval Ready AwaitingApproval").Status.Stages[1].ApprovalToken)
}

// look has the hub build the fleet again, and returns when its status says so. By then it has also seen every earlier
// change on the hub. The writes that follow from that are its status alone.
func (p platform) look() {
	GinkgoHelper()
	request := uniqueName("look")
	p.annotate(v1alpha1.ReconcileAnnotation, request)
	Eventually(func() (string, error) {
		_, err := p.summary()
		return p.Status.LastHandledReconcile, err
	}).Should(Equal(request))
}

func (p platform) records() ([]v1alpha1.PlatformFleetMember, error) {
	var list v1alpha1.PlatformFleetMemberList
	err := hubCluster.List(ctx, &list, client.MatchingLabels{v1alpha1.FleetLabel: p.Name})
	return list.Items, err
}

func (p platform) stateSecrets() ([]corev1.Secret, error) {
	var list corev1.SecretList
	err := hubCluster.List(ctx, &list, client.InNamespace(hub.OperatorNamespace),
		client.MatchingLabels{"platformbundle.io/state-of-fleet": p.Name})
	return list.Items, err
}

// fleetBundle returns the bundle of the spec's fleet.
func (c *cluster) fleetBundle() (*v1alpha1.PlatformBundle, error) {
	bundle := &v1alpha1.PlatformBundle{}
	return bundle, c.Get(ctx, client.ObjectKey{Name: namespace}, bundle)
}

// settings returns the data of the ConfigMap that settingsBundle makes, or nil.
func (c *cluster) settings() (map[string]string, error) {
	var object corev1.ConfigMap
	err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "settings"}, &object)
	return object.Data, client.IgnoreNotFound(err)
}

// givenVersions returns the var version of each member's bundle, or "none" where there is no bundle.
func givenVersions() ([]string, error) {
	var versions []string
	for _, c := range members {
		bundle, err := c.fleetBundle()
		switch {
		case apierrors.IsNotFound(err):
			versions = append(versions, "none")
		case err != nil:
			return nil, err
		default:
			versions = append(versions, bundle.Spec.Vars["version"])
		}
	}
	return versions, nil
}

func writesInMembers() []string {
	return slices.DeleteFunc(hubWrites(), func(write string) bool { return strings.HasPrefix(write, "on the hub") })
}
