package envtest_test

import (
	"fmt"
	"path"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Properties of a Widget's spec.
const (
	sized    = `size: {type: integer}`
	coloured = sized + `, colour: {type: string}`
)

// widgetsIn returns the spec's CRD with the given versions.
func widgetsIn(versions ...string) object {
	return widgetCRD().with(`spec: {versions: [%s]}`, strings.Join(versions, ", "))
}

func storedVersion(name, properties string) string { return crdVersion(name, properties, true) }

func servedVersion(name, properties string) string { return crdVersion(name, properties, false) }

func crdVersion(name, properties string, storage bool) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}`, name, storage, properties)
}

func widgetsWith(properties string) object { return widgetsIn(storedVersion("v1", properties)) }

func redWidget(name string) object { return widget(name).with(`spec: {colour: red}`) }

// at returns the same object in another version of its group.
func (o object) at(version string) object {
	return o.with(`apiVersion: %s/%s`, o.manifest.GroupVersionKind().Group, version)
}

// store applies an object as a user would. It waits until the API server knows all of its fields.
func (o object) store() {
	GinkgoHelper()
	Eventually(func() error { return o.applyAs(someoneElse) }).Should(Succeed())
}

// storeCopies copies the live object under other names, straight into etcd, which costs far less than creating each.
func (o object) storeCopies(names []string) {
	GinkgoHelper()
	live := o.live()
	folder := path.Dir(etcdKeyOf(live, must(cluster.plane.Stored())))
	live.SetResourceVersion("")
	copies := map[string][]byte{}
	for _, name := range names {
		live.SetName(name)
		live.SetUID(uuid.NewUUID())
		copies[path.Join(folder, name)] = must(live.MarshalJSON())
	}
	Expect(cluster.plane.Store(copies)).To(Succeed())
}

// testdataCRD and testdataWidget name what such a file holds.
func testdataCRD() object { return crdNamed(localize("widgets.c0.example.com")) }

func testdataWidget() object { return ownObject(localize("c0.example.com/v1"), "Widget", "first") }

func (b bundle) acceptDataLoss(crd object) {
	GinkgoHelper()
	b.patch(`spec: {acceptDataLoss: [%s]}`, crd.name())
}

func (b bundle) migrations() []v1alpha1.MigrationStatus {
	GinkgoHelper()
	return b.status().Migrations
}

// awaitRefusal waits for a CRD change to be refused, with the way to accept it.
func (b bundle) awaitRefusal(crd object, mentions ...string) {
	GinkgoHelper()
	b.awaitStalled(v1alpha1.ReasonUnsafeCRDChange, append(mentions, crd.String(), "spec.acceptDataLoss")...)
}

func haveVersions(names ...string) gomegatypes.GomegaMatcher {
	return haveFieldThat(".spec.versions[*].name", WithTransform(strings.Fields, ConsistOf(names)))
}

func haveStoredVersions(names ...string) gomegatypes.GomegaMatcher {
	return haveFieldThat(".status.storedVersions[*]", WithTransform(strings.Fields, ConsistOf(names)))
}

func convertByWebhook() gomegatypes.GomegaMatcher {
	return haveField(".spec.conversion.strategy", "Webhook")
}

// discardAfterwards deletes a CRD when the spec ends, so that no other spec meets objects that cannot be converted.
// Call it before making the bundle, which is then uninstalled first.
func discardAfterwards(crd object) {
	DeferCleanup(func() {
		err := cluster.Patch(ctx, crd.manifest.DeepCopy(), mergePatch(`spec: {conversion: {strategy: None, webhook: null}}`))
		Expect(ignoreAbsent(err)).To(Succeed())
		crd.delete()
	})
}
