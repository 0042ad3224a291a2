package apply

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
)

const diskCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: disks.example.com}, spec: {
  group: example.com, scope: Cluster, names: {kind: Disk, plural: disks},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
    zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: Value is immutable}]},
    bare: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]},
    tags: {type: array, items: {type: string}, x-kubernetes-validations: [{rule: self == oldSelf, message: tags cannot be changed}]},
    size: {type: integer, x-kubernetes-validations: [{rule: self < 2, message: must be 1 when the disk is immutable}]},
    mode: {type: string, enum: [a, it is immutable]},
    text: {type: string, pattern: "^(a|it is immutable)$"}}}}}]}}`

// change marks in a test's object what is applied first and what second: <first|second>.
var change = regexp.MustCompile(`<([^|>]*)\|([^>]*)>`)

func TestImmutableOnAServer(t *testing.T) {
	g := NewWithT(t)
	plane, err := controlplane.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	c, err := kube.New(t.Context(), plane.Config, func(string) {})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(applyText(t, c, diskCRD)).To(Succeed())

	const (
		template   = "template: {metadata: {labels: {a: a, b: b}}, spec: {containers: [{name: a, image: a}]}}"
		deployment = "apps/v1, kind: Deployment, spec: {" + template
		disk       = "example.com/v1, kind: Disk, "
	)
	for i, test := range []struct{ object, want string }{
		{"batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: <a|b>}]}}}", "spec.template"},
		{deployment + ", selector: {matchLabels: {<a: a|b: b>}}}", "spec.selector"},
		{"apps/v1, kind: DaemonSet, spec: {" + template + ", selector: {matchLabels: {<a: a|b: b>}}}", "spec.selector"},
		{"apps/v1, kind: StatefulSet, spec: {" + template + ", selector: {matchLabels: {a: a}}, serviceName: <a|b>}", "spec"},
		{"rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: <a|b>}", "roleRef"},
		{"v1, kind: Service, spec: {ports: [{port: 80}], <|clusterIP: None>}", "spec.clusterIPs[0]"},
		{"v1, kind: ConfigMap, immutable: true, data: {a: <a|b>}", "data"},
		{"v1, kind: Secret, immutable: <true|false>, stringData: {a: <a|b>}", "data immutable"},
		{"v1, kind: Secret, type: <a|b>", "type"},
		{"v1, kind: Pod, spec: {containers: [{name: a, image: a, args: [<a|b>]}]}", "spec"},
		{"v1, kind: Pod, spec: {containers: [{name: a, image: a}, <|{name: b, image: b}>]}", "spec.containers"},
		{"v1, kind: PersistentVolumeClaim, spec: {accessModes: [<ReadWriteOnce|ReadOnlyMany>], resources: {requests: {storage: 1Gi}}}", "spec"},
		{"storage.k8s.io/v1, kind: StorageClass, provisioner: <a|b>, parameters: {a: <a|b>}", "parameters provisioner"},
		{"scheduling.k8s.io/v1, kind: PriorityClass, value: <1|2>", "value"},
		{disk + "zone: <a|b>, bare: <a|b>, tags: [<a|b>]", "bare tags zone"},

		{deployment + ", selector: {matchLabels: {<a: a|b: b>}}, replicas: <1|-1>}", ""},
		{deployment + ", selector: {matchLabels: {a: <a|b>}}}", ""},
		{deployment + ", selector: {matchLabels: {a: a}}, <|strategy: {type: Recreate}>}", ""},
		{`v1, kind: ConfigMap, data: {<a|'a": field is immutable'>: a}`, ""},
		{"v1, kind: Service, spec: {ports: [{port: 80}], type: <ClusterIP|field is immutable>}", ""},
		{disk + "zone: <a|b>, size: <1|2>", ""},
		{disk + "mode: <a|b>", ""},
		{disk + "text: <a|b>", ""},
	} {
		t.Run(test.object, func(t *testing.T) {
			g := NewWithT(t)
			object := fmt.Sprintf("{metadata: {name: case-%d}, apiVersion: %s}", i, test.object)
			g.Eventually(func() error { return applyText(t, c, change.ReplaceAllString(object, "$1")) }, time.Minute).Should(Succeed())
			err := applyText(t, c, change.ReplaceAllString(object, "$2"))
			g.Expect(err).To(MatchError(apierrors.IsInvalid, "Invalid"))
			g.Expect(strings.Join(Immutable(fmt.Errorf("applying: %w", err)), " ")).To(Equal(test.want), err.Error())
		})
	}
}

func applyText(t *testing.T, c *kube.Cluster, text string) error {
	documents, err := manifest.Decode("test.yaml", []byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	kind := manifest.KindOf(documents[0].Fields)
	ref := kube.Ref{Name: manifest.IDOf(documents[0].Fields).Name}
	ref.Resource, _ = meta.UnsafeGuessKindToResource(kind)
	if kind.Kind != "Disk" && kind.GroupKind() != manifest.CRD && !strings.HasSuffix(kind.Kind, "Class") {
		ref.Namespace = "default"
	}
	_, _, err = c.Apply(t.Context(), ref, kube.Applied{Body: []byte("---\n" + text), Manager: "test"})
	return err
}

func invalidValue(field, message string) metav1.StatusCause {
	return metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Field: field, Message: "Invalid value: " + message}
}

func TestImmutable(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		want []string
	}{
		"Go syntax":      {answer(422, "", invalidValue("spec", `core.Spec{A:"a: b"}: field is immutable`)), []string{"spec"}},
		"no value":       {answer(422, "", invalidValue("<nil>", "Value is immutable")), []string{"(the whole object)"}},
		"only a value":   {answer(422, "", invalidValue("spec", `core.Spec{A:"a: field is immutable"}`)), nil},
		"another object": {answer(422, "", invalidValue("metadata.uid", `"a": field is immutable`)), nil},
		"a policy":       {answer(422, "", metav1.StatusCause{Message: "denied request: the team is immutable"}), nil},
		"a denial":       {answer(403, "", invalidValue("spec", `"a": field is immutable`)), nil},
		"no causes":      {answer(422, "field is immutable"), nil},
		"no status":      {errors.New("field is immutable"), nil},
		"no error":       {nil, nil},
	} {
		NewWithT(t).Expect(Immutable(c.err)).To(Equal(c.want), name)
	}
}

func TestNoValueDecidesWhatIsImmutable(t *testing.T) {
	g := NewWithT(t)
	values := rapid.StringMatching(`(field is immutable|must|: |["'\\\n{}a ]){0,6}`)
	for seed := range 300 {
		value := strconv.Quote(values.Example(seed))
		for _, written := range []string{value, `{"a":` + value + "}", "core.Spec{A:" + value + "}"} {
			g.Expect(Immutable(answer(422, "", invalidValue("spec", written+": is too long")))).To(BeNil(), written)
			g.Expect(Immutable(answer(422, "", invalidValue("spec", written+": field is immutable")))).To(HaveLen(1), written)
		}
	}
}
