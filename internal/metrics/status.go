package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var (
	condition    = perBundle("condition", "1 if the bundle's condition is true, and otherwise 0.", "condition")
	reason       = perBundle("reason", "The reason of the bundle's Ready condition. Always 1.", "reason")
	revision     = perBundle("revision", "The bundle's newest revision.")
	objects      = perBundle("objects", "How many objects the bundle has.")
	readyObjects = perBundle("ready_objects", "How many of the bundle's objects are up to date and ready.")

	certificateExpiry = perBundle("certificate_expiry_timestamp_seconds",
		"When the certificate expires.", "certificate")
	certificateRenewal = perBundle("certificate_renewal_timestamp_seconds",
		"When the certificate is to be renewed.", "certificate")
	authorityExpiry = perBundle("authority_expiry_timestamp_seconds",
		"When the CA that signs the bundle's certificates expires.")
)

// Statuses reports the status of the bundles that it returns at each scrape. It must not block.
type Statuses func() []v1alpha1.PlatformBundle

// Describe implements prometheus.Collector.
func (Statuses) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		condition, reason, revision, objects, readyObjects, certificateExpiry, certificateRenewal, authorityExpiry,
	} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (s Statuses) Collect(out chan<- prometheus.Metric) {
	bundles := s()
	for i := range bundles {
		name, status := bundles[i].Name, &bundles[i].Status
		bundleConditions.collect(out, name, status.Conditions)
		collectProgress(out, name, status)
		collectCertificates(out, name, status)
	}
}

// conditionSeries is how one kind's conditions are reported.
type conditionSeries struct {
	condition, reason *prometheus.Desc
	types             []string
}

var bundleConditions = conditionSeries{condition, reason, []string{
	v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled, v1alpha1.ConditionDrifted,
}}

func (s conditionSeries) collect(out chan<- prometheus.Metric, object string, conditions []metav1.Condition) {
	for _, name := range s.types {
		value := 0.0
		if meta.IsStatusConditionTrue(conditions, name) {
			value = 1
		}
		out <- gauge(s.condition, value, object, name)
	}
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
		out <- gauge(s.reason, 1, object, ready.Reason)
	}
}

func collectProgress(out chan<- prometheus.Metric, bundle string, status *v1alpha1.PlatformBundleStatus) {
	if len(status.History) > 0 {
		out <- gauge(revision, float64(status.History[0].Revision), bundle)
	}
	var ready, total int32
	for _, phase := range status.Phases {
		for _, component := range phase.Components {
			ready += component.Ready
			total += component.Total
		}
	}
	out <- gauge(objects, float64(total), bundle)
	out <- gauge(readyObjects, float64(ready), bundle)
}

func collectCertificates(out chan<- prometheus.Metric, bundle string, status *v1alpha1.PlatformBundleStatus) {
	timestamp := func(desc *prometheus.Desc, at *metav1.Time, labels ...string) {
		if !at.IsZero() {
			out <- gauge(desc, float64(at.Unix()), labels...)
		}
	}
	for _, certificate := range status.Certificates {
		timestamp(certificateExpiry, certificate.ExpiresAt, bundle, certificate.Name)
		timestamp(certificateRenewal, certificate.RenewsAt, bundle, certificate.Name)
	}
	if status.Authority != nil {
		timestamp(authorityExpiry, &status.Authority.ExpiresAt, bundle)
	}
}
