package watch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// drain returns a watch's events, with the error in place of the object of an error event.
func drain(w kwatch.Interface, err error) (all []any) {
	if err != nil {
		return []any{apierrors.ReasonForError(err)}
	}
	for event := range w.ResultChan() {
		if event.Type == kwatch.Error {
			all = append(all, event.Type, apierrors.ReasonForError(apierrors.FromObject(event.Object)))
		} else {
			all = append(all, event)
		}
	}
	return all
}

func TestAStreamYieldsWhatClientGoDoes(t *testing.T) {
	const (
		object  = `{"apiVersion":"a.example/v1","kind":"A","metadata":{"name":"a","resourceVersion":"7"},"spec":{"n":9007199254740993,"f":0.5}}`
		added   = `{"type":"ADDED","object":` + object + "}\n"
		expired = `{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Expired","code":410}`
	)
	resource := schema.GroupVersionResource{Group: "a.example", Version: "v1", Resource: "as"}
	options := metav1.ListOptions{ResourceVersion: "5", LabelSelector: "a=b", AllowWatchBookmarks: true, SendInitialEvents: new(true)}
	for name, answer := range map[string]struct {
		status int
		body   string
	}{
		"changes":                 {http.StatusOK, added + `{"type":"MODIFIED","object":` + object + `}{"type":"DELETED","object":` + object + `}`},
		"a bookmark":              {http.StatusOK, `{"type":"BOOKMARK","object":` + object + `}`},
		"an error event":          {http.StatusOK, added + `{"type":"ERROR","object":` + expired + `}`},
		"a refusal":               {http.StatusGone, expired},
		"an event that is cut":    {http.StatusOK, added + added[:40]},
		"no JSON":                 {http.StatusOK, added + "<html>"},
		"an unknown type":         {http.StatusOK, `{"type":"PATCHED","object":` + object + `}` + added},
		"an event with no object": {http.StatusOK, `{"type":"DELETED"}` + added},
		"a list, and no watch":    {http.StatusOK, `{"items":[` + object + `]}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			asked := make(chan string, 2)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				asked <- r.URL.String()
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(answer.status)
				_, _ = io.WriteString(w, answer.body)
			}))
			defer server.Close()
			client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(&rest.Config{Host: server.URL}))
			g.Expect(err).NotTo(HaveOccurred())

			want := drain(dynamic.New(client).Resource(resource).Namespace("n").Watch(t.Context(), options))
			g.Expect(want).NotTo(BeEmpty())
			g.Expect(drain(stream(t.Context(), client, resource, "n", options))).To(Equal(want))
			g.Expect(<-asked).To(Equal(<-asked))
		})
	}
}
