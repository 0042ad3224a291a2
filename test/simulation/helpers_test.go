package simulation

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var (
	base     = id{"Deployment", "base"}
	claim    = id{claimKind, "data"}
	crd      = id{crdKind, "widgets.sim0.example.com"}
	guard    = id{webhookKind, "sim0"}
	extra    = id{"ConfigMap", "extra"}
	widget   = firstWidget
	head     = id{"Secret", "head"}
	bundleID = id{bundleKind, "sim0"}
)

// forgery is a record that a test writes by hand. It starts as that of a faultless install of edition 1.
type forgery struct {
	*script
	t      *testing.T
	events []event
	now    snapshot
}

func newForgery(t *testing.T) *forgery {
	f := &forgery{t: t, now: snapshot{}, script: &script{name: "sim0", historyLimit: 2}}
	for number := 1; number <= 2; number++ {
		f.editions = append(f.editions, edition{number, []component{
			{"base", 1, number, []id{base, crd, claim}},
			{webhookComponent, 1, 1, []id{guard}},
			{chartComponent, 2, number, []id{app}},
			{"widgets", 3, number, []id{widget, extra}[:3-number]},
		}})
	}
	f.submit(1, nil)
	f.store(storedState{}, tlsSecret, guard, base, crd, claim, app, passwordSecret, widget, extra)
	chain, key := f.certificate()
	f.issue(chain, key)
	f.trust(chain)
	f.roll(1, base, crd, claim, preHook, app, passwordSecret, postHook, widget, extra)
	f.put(f.manifest(userWidget, 0))
	f.amend(func(l *storedState) { l.Complete = true })
	return f
}

func (f *forgery) add(e event) {
	e.revision = int64(len(f.events))
	f.events = append(f.events, e)
	f.now.apply(e)
}

func (f *forgery) put(u *unstructured.Unstructured) { f.add(event{object: u}) }

func (f *forgery) remove(object id, byUser bool) {
	f.add(event{object: f.now[object], deleted: true, byUser: byUser})
}

// edit writes an object again with one field changed.
func (f *forgery) edit(object id, value string, path ...string) {
	u := f.now[object].DeepCopy()
	f.must(unstructured.SetNestedField(u.Object, value, path...))
	f.put(u)
}

// submit writes an edition's bundle, with a status that says that all is well unless change says otherwise.
func (f *forgery) submit(number int, change func(*v1alpha1.PlatformBundle)) {
	b, err := f.bundle(f.edition(number), "http://charts.example.com")
	f.must(err)
	b.Status = v1alpha1.PlatformBundleStatus{
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: string(v1alpha1.ReasonSucceeded)}},
		History:    []v1alpha1.Revision{{Revision: int64(number), Outcome: v1alpha1.OutcomeSucceeded}},
		Authority:  &v1alpha1.AuthorityStatus{Stage: v1alpha1.StageStable},
	}
	if change != nil {
		change(b)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(b)
	f.must(err)
	f.put(&unstructured.Unstructured{Object: fields})
}

func (f *forgery) uninstall(policy v1alpha1.DeletionPolicy) {
	f.submit(1, func(b *v1alpha1.PlatformBundle) {
		b.DeletionTimestamp, b.Spec.DeletionPolicy = new(metav1.Now()), policy
	})
}

// roll writes objects at a stamp, each of them ready.
func (f *forgery) roll(stamp int, objects ...id) {
	for _, object := range objects {
		u := f.manifest(object, stamp)
		u.SetUID(types.UID(fmt.Sprint(object, stamp)))
		u.SetLabels(labels.Merge(u.GetLabels(), labels.Set{v1alpha1.BundleLabel: f.name}))
		if object == passwordSecret {
			u.Object["data"] = map[string]any{"password": "b2xk"}
		}
		u.Object["status"] = map[string]any{
			"storedVersions": []any{"v1"},
			"readyReplicas":  int64(1), "succeeded": int64(1), "phase": "Bound",
			"conditions": []any{map[string]any{"type": "Established", "status": "True"}},
		}
		f.put(u)
	}
}

// store writes a state that also lists the objects.
func (f *forgery) store(l storedState, objects ...id) {
	for _, object := range objects {
		l.Inventory = append(l.Inventory, inventoryEntry{object.kind, object.name})
	}
	document, err := json.Marshal(l)
	f.must(err)
	u := f.manifest(head, 0)
	u.SetAnnotations(nil)
	u.SetLabels(map[string]string{"platformbundle.io/state": "ledger"})
	u.Object["data"] = map[string]any{"ledger": base64.StdEncoding.EncodeToString(zstd.EncodeTo(nil, document))}
	f.put(u)
}

// amend writes the state again with a change.
func (f *forgery) amend(change func(*storedState)) {
	l := stateIn(f.now[head])
	change(&l)
	f.store(l)
}

func (f *forgery) rollBack() { f.amend(func(l *storedState) { l.Rollback = &struct{}{} }) }

func (f *forgery) restore(secret *unstructured.Unstructured) {
	u := secret.DeepCopy()
	u.SetAnnotations(map[string]string{restoredAnnotation: "true"})
	f.put(u)
}

func (f *forgery) storeState(content string, names ...string) {
	for _, name := range names {
		u := f.manifest(id{"Secret", name}, 0)
		u.SetLabels(map[string]string{"platformbundle.io/state": content})
		f.put(u)
	}
}

// certificate returns a chain that ends in a new root.
func (f *forgery) certificate() (chain, key []byte) {
	chain, key, err := cert.GenerateSelfSignedCertKey("guard.sim0.svc", nil, nil)
	f.must(err)
	return chain, key
}

func (f *forgery) issue(chain, key []byte) {
	u := f.manifest(tlsSecret, 0)
	u.Object["data"] = map[string]any{"tls.crt": base64.StdEncoding.EncodeToString(chain), "tls.key": base64.StdEncoding.EncodeToString(key)}
	f.put(u)
}

// trust writes the webhook with the roots of the chains.
func (f *forgery) trust(chains ...[]byte) {
	var roots []byte
	for _, chain := range chains {
		parsed, err := cert.ParseCertsPEM(chain)
		f.must(err)
		root, err := cert.EncodeCertificates(parsed[1])
		f.must(err)
		roots = slices.Concat(roots, root)
	}
	u := f.manifest(guard, 1)
	f.must(unstructured.SetNestedField(u.Object["webhooks"].([]any)[0].(map[string]any),
		base64.StdEncoding.EncodeToString(roots), "clientConfig", "caBundle"))
	f.put(u)
}

func (f *forgery) chain() []byte { return decoded(text(f.now[tlsSecret], "data", "tls.crt")) }

func (f *forgery) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// define writes the CRD with other versions.
func (f *forgery) define(names ...string) {
	u := f.now[crd].DeepCopy()
	var versions []any
	for _, name := range names {
		versions = append(versions, map[string]any{"name": name})
	}
	f.must(unstructured.SetNestedSlice(u.Object, versions, "spec", "versions"))
	f.put(u)
}
