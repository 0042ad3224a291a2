package crdmigrate

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestStoredVersionIsRetired(t *testing.T) {
	const dir = "testdata/stored-version-removed/"
	for _, steps := range [][]string{{"v3.yaml"}, {"v2.yaml", "v3.yaml"}} {
		t.Run(strings.Join(steps, " then "), func(t *testing.T) {
			r := newRig(t)
			read := func(file string) []manifest.Fields {
				objects := load(dir + file)
				for i, object := range objects {
					text := string(must(manifest.NewObject(manifest.Origin{}, object)).JSON)
					objects[i] = parse("%s", strings.ReplaceAll(text, "c06.example.com", r.group))
				}
				return objects
			}
			first := read("v1.yaml")
			r.apply(ours, first...)
			before := r.get(first[2])
			for _, file := range steps {
				r.Expect(r.upgrade(read(file)[1])).To(Equal(Assessment{Migrate: true}))
			}
			after := r.getAt("v1", before)
			r.Expect(after["spec"]).To(Equal(before["spec"]))
			r.Expect(manifest.Map(after, "metadata")).To(HaveKeyWithValue("generation", int64(1)))
			r.apply(ours, read("v3.yaml")...)
		})
	}
}

// moving sets up n Widgets at v1 and applies the interim of a CRD that has only v2, which it returns.
func (r *rig) moving(n int, v2 string) manifest.Fields {
	r.apply(ours, r.widgets(version("v1", sized)))
	for i := range n {
		r.apply("user", r.widget("v1", fmt.Sprintf("w%03d", i), "size: 3"))
	}
	desired := r.widgets(version("v2", v2))
	r.begin(desired)
	return desired
}

func TestNothingIsWrittenWhileServersSettle(t *testing.T) {
	r := newRig(t)
	desired := r.moving(1, sized)
	proxy := r.throughProxy()
	progress, outcome, err := Advance(t.Context(), r.cluster, desired, Progress{}, false, patience)
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(progress.Stage).To(Equal(StageSettling))
	r.Expect(outcome.RetryAfter).To(BeNumerically("~", settleTime, time.Millisecond))

	r.Expect(r.advance(r.widgets(version("v3", sized)), &progress, false, patience).Waiting).
		To(ContainSubstring("v3 as its storage version"))
	r.Expect(proxy.Writes()).To(BeEmpty())
}

func TestSettlingIsSkippedOnlyForAnOldAndEmptyCRD(t *testing.T) {
	r := newRig(t)
	m := migration{cluster: r.cluster, live: r.live(r.moving(0, sized))}
	created := must(time.Parse(time.RFC3339, manifest.Text(m.live.fields, "metadata", "creationTimestamp")))
	r.Expect(m.emptyAndSettled(t.Context(), created)).To(BeFalse())
	r.Expect(m.emptyAndSettled(t.Context(), created.Add(time.Hour))).To(BeTrue())
	r.apply("user", r.widget("v2", "a", ""))
	r.Expect(m.emptyAndSettled(t.Context(), created.Add(time.Hour))).To(BeFalse())
}

func TestRewriteTakesNoOwnership(t *testing.T) {
	r := newRig(t)
	r.finish(r.moving(1, sized+", mode: {type: string, default: auto}"), Progress{})
	r.Expect(owners(r.get(r.widget("v2", "w000", "")))).To(ConsistOf(`user v2 {"f:spec":{"f:size":{}}}`))
}

func TestLossOnALaterPageStopsEveryRewrite(t *testing.T) {
	r := newRig(t)
	r.apply(ours, r.widgets(version("v1", sized+", colour: {type: string}")))
	for i := range pageSize {
		r.apply("user", r.widget("v1", fmt.Sprintf("w%03d", i), "size: 1"))
	}
	r.apply("user", r.widget("v1", "x", "colour: red"), r.widget("v1", "z", "colour: red"))
	desired := r.widgets(version("v2", sized))
	r.begin(desired)
	proxy := r.throughProxy()

	var progress Progress
	for range 2 {
		r.Expect(r.advance(desired, &progress, false, patience).Losses).To(ConsistOf(
			"spec.colour is not in the schema of v2, and would be erased from 2 objects (Widget default/x, Widget default/z)"))
	}
	r.apply("user", r.widget("v1", "x", "size: 1"))
	r.Expect(r.advance(desired, &progress, false, patience).Losses).
		To(ConsistOf(HaveSuffix("1 object (Widget default/z)")))
	r.Expect(proxy.Writes()).To(BeEmpty())

	r.Expect(r.advance(desired, &progress, true, patience).Finished).To(BeTrue())
	r.Expect(r.get(r.widget("v1", "z", ""))["spec"]).To(BeEmpty())
}

func TestFaultyConversionIsALoss(t *testing.T) {
	for want, convert := range map[string]func(manifest.Fields, string){
		"spec.size does not survive": func(manifest.Fields, string) {},
		"spec.count has a type": func(object manifest.Fields, to string) {
			if sizeToCount(object, to); to == "v2" {
				manifest.Map(object, "spec")["count"] = "three"
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.apply(ours, r.widgets(version("v1", sized)), r.widget("v1", "a", "size: 3"))
			before := r.get(r.widget("v1", "a", ""))
			desired := r.newConverter(convert).attach(r.widgets(version("v2", counted)))
			r.begin(desired)
			r.Expect(r.advance(desired, &Progress{}, false, patience).Losses).To(ConsistOf(HavePrefix(want)))
			r.Expect(r.get(before)).To(Equal(before))
		})
	}
}

func TestRefusedObjectIsWaitedFor(t *testing.T) {
	r := newRig(t)
	r.apply(ours, r.widgets(version("v1", sized)), r.widget("v1", "a", "size: 1"), r.widget("v1", "b", "size: 3"))
	// The new default changes spec, so the server no longer overlooks the rule that b breaks.
	v2 := version("v2", sized+", mode: {type: string, default: auto}")
	spec := manifest.Map(v2, "schema", "openAPIV3Schema", "properties", "spec")
	spec["x-kubernetes-validations"] = []any{parse("rule: self.size < 3")}
	desired := r.widgets(v2)
	r.begin(desired)

	var progress Progress
	r.Expect(r.advance(desired, &progress, false, patience)).To(Equal(*waiting(retrySlowly,
		"waits for Widget default/b, which cannot be rewritten: it is invalid at spec; correct or delete it")))
	r.apply("user", r.widget("v2", "b", "size: 2"))
	r.finish(desired, progress)
}

func TestAdmissionIsWaitedFor(t *testing.T) {
	r := newRig(t)
	desired := r.moving(1, sized)
	rule := fmt.Sprintf(`{apiGroups: [%s], apiVersions: ["*"], resources: [widgets], operations: [UPDATE]}`, r.group)
	const head = `apiVersion: admissionregistration.k8s.io/v1, metadata: {name: guard}`
	down := r.newConverter(nil)
	down.down.Store(true)
	for want, guards := range map[string][]manifest.Fields{
		"waits for admission webhook guard.example.com to answer (its certificate is not trusted)": {parse(
			`{%s, kind: ValidatingWebhookConfiguration, webhooks: [{name: guard.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q}, rules: [%s]}]}`,
			head, down.server.URL, rule)},
		"waits for Widget default/w000, which cannot be rewritten: ValidatingAdmissionPolicy 'guard' denies it; change the object or the policy": {
			parse(`{%s, kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [%s]}, validations: [{expression: "false", message: hunter2}]}}`, head, rule),
			parse(`{%s, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: guard, validationActions: [Deny]}}`, head),
		},
	} {
		write := func() error { return r.tryApply("user", r.widget("v2", "w000", "size: 3")) }
		r.apply("admin", guards...)
		r.Eventually(write, patience).ShouldNot(Succeed())
		r.Expect(r.advance(desired, &Progress{}, false, patience).Waiting).To(Equal(want))
		for _, guard := range guards {
			r.Expect(r.resource(guard).Delete(t.Context(), "guard", metav1.DeleteOptions{})).To(Succeed())
		}
		r.Eventually(write, patience).Should(Succeed())
	}
	r.finish(desired, Progress{})
}

func TestServerThatLagsIsNotTakenForADeletion(t *testing.T) {
	r := newRig(t)
	desired := r.moving(1, sized)
	for _, isLagging := range []func(*http.Request) bool{
		func(request *http.Request) bool { return strings.HasSuffix(request.URL.Path, "/v2/widgets") },
		func(request *http.Request) bool { return strings.HasSuffix(request.URL.Path, "/w000") },
	} {
		r.intercept(func(request *http.Request) *http.Response {
			if isLagging(request) {
				return answer(http.StatusNotFound, "text/plain", "404 page not found")
			}
			return nil
		})
		r.Expect(r.advance(desired, &Progress{}, false, patience).Waiting).
			To(Equal("waits for the API server to serve its objects"))
	}
}

func TestStorageThatMovesBackAndForthStartsOver(t *testing.T) {
	for _, moment := range []string{"/widgets/w000", "/status"} {
		t.Run(moment, func(t *testing.T) {
			r := newRig(t)
			desired := r.moving(1, sized)
			var once sync.Once
			r.intercept(func(request *http.Request) *http.Response {
				if strings.HasSuffix(request.URL.Path, moment) {
					once.Do(func() {
						r.apply(ours, r.widgets(version("v1", sized), version("v2", sized)),
							r.widget("v1", "late", "size: 7"))
						r.begin(desired)
					})
				}
				return nil
			})
			var progress Progress
			r.Expect(r.advance(desired, &progress, false, patience).Finished).To(BeFalse())
			r.Expect(r.live(desired).Stored).To(ConsistOf("v1", "v2"))
			r.finish(desired, progress)
			r.Expect(r.get(r.widget("v2", "late", ""))["spec"]).To(Equal(parse("size: 7")))
		})
	}
}

func TestExpiredTokenIsOutlived(t *testing.T) {
	r := newRig(t)
	desired := r.moving(pageSize+1, sized)
	// The server is not made to compact. Its answer is imitated: first with no token to go on with, then with one.
	var expiries, firstPages int
	r.intercept(func(request *http.Request) *http.Response {
		token := request.URL.Query().Get("continue")
		if token == "" && strings.HasSuffix(request.URL.Path, "/widgets") {
			firstPages++
		}
		if token == "" || expiries == 2 {
			return nil
		}
		if expiries++; expiries == 1 {
			token = ""
		}
		return answer(http.StatusGone, "application/json",
			fmt.Sprintf(`{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 410, "reason": "Expired", "metadata": {"continue": %q}}`, token))
	})
	r.finish(desired, Progress{})
	r.Expect(firstPages).To(Equal(3), "rewriting starts twice, and repairing once")
	r.Expect(r.get(r.widget("v2", fmt.Sprintf("w%03d", pageSize), ""))["spec"]).To(Equal(parse("size: 3")))
}

func TestUnservedStorageVersion(t *testing.T) {
	r := newRig(t)
	r.apply(ours, r.widgets(version("v1", sized)), r.widget("v1", "a", "size: 1"))
	hidden := version("v2", sized+", "+counted)
	hidden["served"] = false
	narrow := r.widgets(hidden, version("v1", sized))
	r.begin(narrow)
	r.Expect(r.advance(narrow, &Progress{}, false, patience).Waiting).To(HaveSuffix("v2 is not served: serve it"))
	r.upgrade(r.widgets(hidden, version("v1", sized+", "+counted)))
}

func TestStaleManagedFields(t *testing.T) {
	const dir = "testdata/stale-managedfields-version/"
	r := newRig(t)
	first, second := load(dir+"v1.yaml"), load(dir+"v2.yaml")
	widget := second[2]
	setUp := func() {
		r.apply(ours, first...)
		r.apply("other", load(dir+"other-manager.yaml")...)
	}
	repairedOwners := ConsistOf(ours+` v1 {"f:spec":{"f:size":{}}}`,
		`other v1 {"f:metadata":{"f:labels":{"f:team":{}}}}`)

	setUp()
	r.Expect(r.upgrade(second[1])).To(Equal(Assessment{Migrate: true}))
	r.Expect(owners(r.get(widget))).To(repairedOwners)
	r.apply(ours, widget)

	setUp()
	r.apply(ours, second[1])
	r.Expect(StaleManagedFields(r.tryApply(ours, widget))).To(BeTrue())
	r.Expect(StaleManagedFields(r.tryApply(ours, r.widget("v1", "unknown", "")))).To(BeFalse())
	r.Expect(RepairManagedFields(t.Context(), r.cluster, refOf(widget), []string{"v1"})).To(Succeed())
	r.Expect(owners(r.get(widget))).To(repairedOwners)
	r.apply(ours, widget)

	proxy := r.throughProxy()
	gone := refOf(widget)
	gone.Name = "gone"
	r.Expect(RepairManagedFields(t.Context(), r.cluster, refOf(widget), []string{"v1"})).To(Succeed())
	r.Expect(RepairManagedFields(t.Context(), r.cluster, gone, []string{"v1"})).To(Succeed())
	r.Expect(proxy.Writes()).To(BeEmpty())
}

func TestRepairKeepsWhatAManagerOwnsAtBothVersionsAndARacingOwner(t *testing.T) {
	r := newRig(t)
	const fields = sized + ", " + counted + ", late: {type: integer}"
	r.apply(ours, r.widgets(version("v2", fields), version("v1", fields)))
	widget := r.widget("v1", "a", "size: 1")
	must(r.resource(widget).Create(t.Context(), &unstructured.Unstructured{Object: widget},
		metav1.CreateOptions{FieldManager: "controller"}))
	widget = r.getAt("v2", widget)
	manifest.Map(widget, "spec")["count"] = int64(2)
	must(r.resource(widget).Update(t.Context(), &unstructured.Unstructured{Object: widget},
		metav1.UpdateOptions{FieldManager: "controller"}))

	var once sync.Once
	r.intercept(func(request *http.Request) *http.Response {
		if request.Method == http.MethodPatch {
			once.Do(func() { r.apply("racer", r.widget("v1", "a", "late: 3")) })
		}
		return nil
	})
	r.upgrade(r.widgets(version("v2", fields)))
	r.Expect(owners(r.get(widget))).To(ConsistOf(
		`controller v2 {"f:spec":{".":{},"f:count":{},"f:size":{}}}`, `racer v2 {"f:spec":{"f:late":{}}}`))
}

func TestUnionKeepsAMemberThatGainsChildren(t *testing.T) {
	NewWithT(t).Expect(union(parse(`{"f:a": {}, "f:b": {}}`), parse(`{"f:a": {"f:c": {}}, "f:b": {}}`))).
		To(Equal(parse(`{"f:a": {".": {}, "f:c": {}}, "f:b": {}}`)))
}
