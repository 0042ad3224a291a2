package main

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// hangingWebhook times repairs while the writes of 16 other bundles get no answer from a webhook.
func (b *bench) hangingWebhook(ctx context.Context) error {
	const held = 16
	var calls atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the caller has left.
		<-r.Context().Done()
	}))
	defer server.Close()
	return b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		if _, _, err := o.install(ctx, b.bundleOf("drift", []release{configMaps("drift", edits)})); err != nil {
			return err
		}
		if err := o.client.Create(ctx, serviceAccountWebhook(server)); err != nil {
			return err
		}
		time.Sleep(settling)
		err := eightAtATime(held, func(i int) error {
			name := fmt.Sprintf("held-%d", i)
			return o.client.Create(ctx, bundleFrom(name, "scale", v1alpha1.Source{
				Inline: fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}", name),
			}))
		})
		if err != nil {
			return err
		}
		if err := o.await(ctx, func() bool { return calls.Load() >= held }); err != nil {
			return err
		}
		milliseconds, err := o.timeRepairs(ctx)
		if err != nil {
			return err
		}
		atMost("ms at the median", median(milliseconds), 0)
		atMost("ms for the slowest repair", slices.Max(milliseconds), 250)
		return nil
	})
}

func serviceAccountWebhook(server *httptest.Server) *admissionv1.ValidatingWebhookConfiguration {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "hanging"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "hanging.example.com", AdmissionReviewVersions: []string{"v1"},
			SideEffects:  new(admissionv1.SideEffectClassNone),
			ClientConfig: admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: ca},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"serviceaccounts"}},
			}},
		}},
	}
}
