// Package live reduces an object in the cluster to the few hundred bytes that decisions need, so that watches cost
// little memory and "has it changed?" costs no request.
package live

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Object is what is known of an object in the cluster. It is never changed once made.
type Object struct {
	Key             types.NamespacedName
	UID             types.UID
	ResourceVersion string
	Generation      int64
	// Bundle is the value of the bundle label.
	Bundle   string
	Deleting bool
	// LabelOptional marks a kind that is ours with no bundle label, or with that of a bundle that it has left.
	LabelOptional bool
	// Keep is set by our keep annotation or Helm's.
	Keep   bool
	Health health.Verdict
	// Ended is set for a Job or a Pod that has ended, and EndCause says why.
	Ended    health.Ending
	EndCause string
	// Held marks a Job that has our finalizer.
	Held bool
	// Paused is set by our paused annotation.
	Paused bool
	// Hook marks a Helm hook, whoever ran it, and HookRun is the run of ours that created it.
	Hook    bool
	HookRun string
	// Replicas is set if the object has any.
	Replicas *int64
	Strategy manifest.Strategy
	// Fingerprints identifies, for each of our field managers, the fields that it has applied and their values.
	Fingerprints map[string]string
	// Unappliable means that the object was written without server-side apply.
	Unappliable bool
	// Trust holds the trust fields, by manifest.TrustField.Key. They are no part of a fingerprint.
	Trust map[string]TrustValue
	// Installer names who seems to have made an object that is not ours.
	Installer string
	// HelmRelease is the release whose marks such an object has, as namespace/name.
	HelmRelease string
	// IssuedFor names the Certificate for which cert-manager keeps a Secret.
	IssuedFor string
	manifest.Caller
	// SharedWebhooks names our webhooks of which another manager owns a field too.
	SharedWebhooks []string
	// Conversion is a CRD's conversion webhook, and OwnConversion whether we have applied any of it.
	Conversion    string
	OwnConversion bool
	// Labels is set for Namespaces and callers.
	Labels map[string]string
	// Definition is set for CRDs.
	Definition *manifest.Definition
	// metadataDigest is set for CRDs. See WithStatus.
	metadataDigest string
	// BindsOnUse marks a StorageClass whose claims wait for their first consumer.
	BindsOnUse bool
}

// TrustValue is the state of a trust field.
type TrustValue struct {
	Value string
	// Managers lists those who own the field.
	Managers []string
}

// Foreign reports whether a manager other than the operator's own has set the value.
func (v TrustValue) Foreign() bool {
	return slices.ContainsFunc(v.Managers, func(manager string) bool { return manager != v1alpha1.FieldManager })
}

// Summarize reduces an object as the API server returned it.
func Summarize(fields manifest.Fields) *Object {
	metadata := manifest.Map(fields, "metadata")
	annotations := manifest.Map(metadata, "annotations")
	o := &Object{
		Key: types.NamespacedName{
			Namespace: manifest.Text(metadata, "namespace"), Name: manifest.Text(metadata, "name"),
		},
		UID:             types.UID(manifest.Text(metadata, "uid")),
		ResourceVersion: manifest.Text(metadata, "resourceVersion"),
		Generation:      manifest.Get[int64](metadata, "generation"),
		Bundle:          manifest.Text(metadata, "labels", v1alpha1.BundleLabel),
		Deleting:        manifest.Text(metadata, "deletionTimestamp") != "",
		Keep: manifest.Text(annotations, v1alpha1.KeepAnnotation) == "true" ||
			strings.EqualFold(strings.TrimSpace(manifest.Text(annotations, "helm.sh/resource-policy")), "keep"),
		Health: health.Of(fields),
		Caller: manifest.CallerOf(fields), Conversion: manifest.ConversionOf(fields),
		Paused: manifest.Text(annotations, v1alpha1.PausedAnnotation) == "true",
		Hook:   annotations["helm.sh/hook"] != nil, HookRun: manifest.Text(annotations, v1alpha1.HookRunAnnotation),
		Strategy: manifest.StrategyOf(fields),
	}
	if replicas, ok := manifest.Map(fields, "spec")["replicas"].(int64); ok {
		o.Replicas = &replicas
	}
	o.BindsOnUse = manifest.Text(fields, "volumeBindingMode") == "WaitForFirstConsumer"
	o.LabelOptional = manifest.KindCopiedToPods(manifest.KindOf(fields).GroupKind())
	o.IssuedFor = manifest.Text(annotations, manifest.CertificateNameAnnotation)
	o.readOwnership(fields)
	if !o.Ours() {
		o.Installer, o.HelmRelease = installerOf(metadata), helmReleaseOf(metadata)
	}
	kind := manifest.KindOf(fields).GroupKind()
	if kind == manifest.Namespace || len(o.Sites) > 0 {
		o.Labels = manifest.TextMap(metadata, "labels")
	}
	if kind == manifest.Job || kind == manifest.BarePod {
		o.Ended, o.EndCause = health.EndingOf(fields)
		o.Held = slices.Contains(manifest.Get[[]any](metadata, "finalizers"), any(v1alpha1.JobFinalizer))
	}
	if kind == manifest.CRD {
		o.Definition, o.metadataDigest = manifest.DefinitionOf(fields), digestBesideStatus(metadata)
	}
	return o
}

// Ours reports whether the object carries the operator's label and field manager, for whichever bundle.
func (o *Object) Ours() bool {
	return (o.Bundle != "" || o.LabelOptional) && o.Fingerprints[v1alpha1.FieldManager] != ""
}

// MayBeOf reports whether the object is ours, and its label does not rule out a bundle.
func (o *Object) MayBeOf(bundle string) bool {
	return o.Ours() && (o.Bundle == bundle || o.LabelOptional)
}

// Ready reports whether the object exists and is ready.
func (o *Object) Ready() bool { return o != nil && o.Health.State == health.Ready }

// Same reports whether two states of an object call for the same decisions.
func Same(a, b *Object) bool {
	if a == nil || b == nil {
		return a == b
	}
	x := *a
	x.ResourceVersion, x.metadataDigest = b.ResourceVersion, b.metadataDigest
	return reflect.DeepEqual(&x, b)
}

func helmReleaseOf(metadata manifest.Fields) string {
	if name := manifest.Text(metadata, "annotations", "meta.helm.sh/release-name"); name != "" {
		return manifest.Text(metadata, "annotations", "meta.helm.sh/release-namespace") + "/" + name
	}
	return ""
}

func installerOf(metadata manifest.Fields) string {
	if release := helmReleaseOf(metadata); release != "" {
		return "Helm release " + release
	}
	for _, entry := range manifest.Maps(metadata, "managedFields") {
		if manifest.Text(entry, "subresource") == "" {
			return "field manager " + manifest.Text(entry, "manager")
		}
	}
	return "someone else"
}
