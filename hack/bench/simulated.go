package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"sync"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var bundleResource = v1alpha1.GroupVersion.WithResource("platformbundles")

// simulated is a member with a TLS endpoint of its own, which serves kube-system and PlatformBundles and nothing else.
// It validates nothing, and a bundle is Ready in the event after the one of its write.
type simulated struct {
	server *httptest.Server
	id     types.UID

	mu      sync.Mutex
	bundles map[string]json.RawMessage
	// events is all that has happened. A resourceVersion counts them, from 1.
	events [][]byte
	// news is closed, and replaced, at each event and when a hang ends.
	news    chan struct{}
	hanging bool
	seen    memberTraffic
	// revised is when a spec last changed.
	revised time.Time
}

func simulate() *simulated {
	m := &simulated{id: uuid.NewUUID(), bundles: map[string]json.RawMessage{}, news: make(chan struct{})}
	collection := "/apis/" + v1alpha1.GroupVersion.String() + "/" + bundleResource.Resource
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/namespaces/kube-system", m.identify)
	routes.HandleFunc("GET "+collection, m.list)
	routes.HandleFunc("GET "+collection+"/{name}", m.get)
	routes.HandleFunc("POST "+collection, m.write)
	routes.HandleFunc("PATCH "+collection+"/{name}", m.write)
	m.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !m.await(r.Context(), func() bool { return true }) {
			return
		}
		if r.Method != http.MethodGet {
			m.seen.writes++
		}
		m.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		routes.ServeHTTP(w, r)
	}))
	m.server.EnableHTTP2, m.server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	m.server.StartTLS()
	return m
}

func (m *simulated) stop() {
	m.server.CloseClientConnections()
	m.server.Close()
}

func (m *simulated) kubeconfig() ([]byte, error) {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.server.Certificate().Raw})
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"c": {Server: m.server.URL, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"hub": {Token: "token-" + string(m.id)}},
		Contexts:       map[string]*clientcmdapi.Context{"member": {Cluster: "c", AuthInfo: "hub"}},
		CurrentContext: "member",
	})
}

func (m *simulated) traffic() memberTraffic {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seen
}

func (m *simulated) lastRevised() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.revised
}

// setHanging has the member keep its connections open, and answer nothing.
func (m *simulated) setHanging(hanging bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hanging = hanging
	m.announce()
}

func (m *simulated) announce() {
	close(m.news)
	m.news = make(chan struct{})
}

// await returns true, with the lock held, once the member does not hang and ready holds.
func (m *simulated) await(ctx context.Context, ready func() bool) bool {
	for {
		m.mu.Lock()
		if !m.hanging && ready() {
			return true
		}
		news := m.news
		m.mu.Unlock()
		select {
		case <-news:
		case <-ctx.Done():
			return false
		}
	}
}

func (m *simulated) version() string { return strconv.Itoa(len(m.events) + 1) }

func (m *simulated) identify(w http.ResponseWriter, _ *http.Request) {
	_ = json.NewEncoder(w).Encode(corev1.Namespace{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
		ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem, UID: m.id},
	})
}

func (m *simulated) list(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("watch") {
		m.watch(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	list := struct {
		metav1.TypeMeta
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "PlatformBundleList"}}
	list.Metadata.ResourceVersion = m.version()
	for _, bundle := range m.bundles {
		list.Items = append(list.Items, bundle)
	}
	_ = json.NewEncoder(w).Encode(list)
}

func (m *simulated) watch(w http.ResponseWriter, r *http.Request) {
	version, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	m.mu.Lock()
	m.seen.watches++
	m.mu.Unlock()
	for sent := max(version-1, 0); ; sent++ {
		_ = http.NewResponseController(w).Flush() // A client that is gone ends the request's context.
		if !m.await(r.Context(), func() bool { return sent < len(m.events) }) {
			return
		}
		event := m.events[sent]
		m.mu.Unlock()
		_, _ = w.Write(event)
	}
}

func (m *simulated) get(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if bundle, found := m.bundles[r.PathValue("name")]; found {
		_, _ = w.Write(bundle)
		return
	}
	refuse(w, apierrors.NewNotFound(bundleResource.GroupResource(), r.PathValue("name")))
}

// write serves a create, a JSON patch, and an apply of a whole bundle.
func (m *simulated) write(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err == nil && r.Header.Get("Content-Type") == string(types.JSONPatchType) {
		body, err = applyPatch(m.bundles[r.PathValue("name")], body)
	}
	var before, after v1alpha1.PlatformBundle
	if err == nil {
		err = json.Unmarshal(body, &after)
	}
	if err != nil {
		refuse(w, apierrors.NewBadRequest(err.Error()))
		return
	}
	event := watch.Modified
	switch exists := json.Unmarshal(m.bundles[after.Name], &before) == nil; {
	case !exists:
		event, before.UID = watch.Added, uuid.NewUUID()
	case r.Method == http.MethodPost:
		refuse(w, apierrors.NewAlreadyExists(bundleResource.GroupResource(), after.Name))
		return
	case after.ResourceVersion != "" && after.ResourceVersion != before.ResourceVersion:
		refuse(w, apierrors.NewConflict(bundleResource.GroupResource(), after.Name, nil))
		return
	}
	after.UID, after.Generation, after.Status = before.UID, before.Generation, before.Status
	if reflect.DeepEqual(after.Spec, before.Spec) {
		_, _ = w.Write(m.store(event, &after))
		return
	}
	after.Generation, m.revised = after.Generation+1, time.Now()
	_, _ = w.Write(m.store(event, &after))
	after.Status = readyAt(after.Generation)
	m.store(watch.Modified, &after)
}

func applyPatch(object, patch []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return operations.Apply(object)
}

func (m *simulated) store(event watch.EventType, bundle *v1alpha1.PlatformBundle) []byte {
	bundle.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PlatformBundle"))
	bundle.ResourceVersion = strconv.Itoa(len(m.events) + 2)
	data, _ := json.Marshal(bundle) // It was decoded from JSON.
	m.bundles[bundle.Name] = data
	m.events = append(m.events, []byte(`{"type":"`+string(event)+`","object":`+string(data)+"}\n"))
	m.announce()
	return data
}

func readyAt(generation int64) v1alpha1.PlatformBundleStatus {
	status := v1alpha1.PlatformBundleStatus{ObservedGeneration: generation, OperatorVersion: "simulated"}
	add := func(kind string, holds metav1.ConditionStatus) {
		status.Conditions = append(status.Conditions, metav1.Condition{
			Type: kind, Status: holds, Reason: string(v1alpha1.ReasonSucceeded), Message: "All objects are ready",
			ObservedGeneration: generation, LastTransitionTime: metav1.Now(),
		})
	}
	add(v1alpha1.ConditionReady, metav1.ConditionTrue)
	add(v1alpha1.ConditionReconciling, metav1.ConditionFalse)
	add(v1alpha1.ConditionStalled, metav1.ConditionFalse)
	return status
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}
