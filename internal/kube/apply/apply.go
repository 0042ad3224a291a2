// Package apply writes single objects: it decides whether a write is needed, sends it, and reads the server's refusals.
package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Request is one object to apply for a bundle.
type Request struct {
	Bundle  string
	Object  *manifest.Object
	Overlay Overlay
	Ref     kube.Ref
	// Live is the object as it was last seen, or nil.
	Live *live.Object
	// Guest is set for a Namespace that the bundle did not create. It gets no label, and a manager of its own.
	Guest bool
	// Interim keeps the versions that a live CRD has and Object lacks.
	Interim bool
	// CreateOnly leaves an object that exists as it is.
	CreateOnly bool
	// Form, if set, is applied in place of Object: the same, with the fields that are rightly another's left alone.
	Form manifest.Fields
	// Pinned has the server answer Conflict unless the object is still Live, from which Form was worked out.
	Pinned bool
}

// Result is the outcome of an apply that the server did not refuse.
type Result struct {
	// Live is the object as it now is.
	Live        *live.Object
	LastApplied LastApplied
	// Found means that CreateOnly met an existing object, and nothing was written.
	Found bool
}

// Manager returns the request's field manager.
func (r Request) Manager() string {
	if r.Guest {
		return live.GuestManager(r.Bundle)
	}
	return v1alpha1.FieldManager
}

// AdmissionLag is how long the API server may take to act on a new webhook or CA. Nothing announces that it has, and
// an object that is written sooner slips past the webhook.
const AdmissionLag = 250 * time.Millisecond

// noSuchVersion makes an apply create-only: the server ignores a resource version when it creates, and answers
// Conflict when the object exists with another. It closes the gap between looking for an object and writing it.
const noSuchVersion = "1"

// Send applies an object.
func Send(ctx context.Context, c *kube.Cluster, r Request) (Result, error) {
	if r.Live != nil && r.Live.Unappliable {
		return sendPlainly(ctx, c, r) // An apply could not remove the fields that a patch has set.
	}
	if err := prepare(ctx, c, &r); err != nil {
		return Result{}, err
	}
	result, err := sendGuarded(ctx, c, r)
	if cannotApply(err) {
		return sendPlainly(ctx, c, r)
	}
	return result, err
}

func sendGuarded(ctx context.Context, c *kube.Cluster, r Request) (Result, error) {
	precondition := ""
	switch {
	case r.CreateOnly:
		precondition = noSuchVersion
	case r.Live != nil && r.Pinned:
		return send(ctx, c, r, r.Live.ResourceVersion)
	case r.Live != nil && len(r.Object.Trust) > 0:
		// What is ceded was judged from r.Live, and a webhook's server may have written since.
		precondition = r.Live.ResourceVersion
	}
	result, err := send(ctx, c, r, precondition)
	if precondition == "" || err == nil ||
		!apierrors.IsConflict(err) && !strings.Contains(err.Error(), "resourceVersion") {
		return result, err
	}
	if r.Live, err = c.Read(ctx, r.Ref); err != nil {
		return Result{}, err
	}
	if r.CreateOnly && r.Live != nil {
		return Result{Live: r.Live, Found: true}, nil
	}
	// The object is busy, or its API takes no version on create. The view is now as fresh as it can be.
	return send(ctx, c, r, "")
}

func send(ctx context.Context, c *kube.Cluster, r Request, precondition string) (Result, error) {
	body, err := r.body(precondition)
	if err != nil {
		return Result{}, fmt.Errorf("encoding the object: %w", err)
	}
	fields, warnings, err := c.Apply(ctx, r.Ref, kube.Applied{Body: body, Manager: r.Manager()})
	if err != nil {
		return Result{}, err
	}
	return r.result(c.Seen(r.Ref, fields), warnings), nil
}

func (r Request) result(actual *live.Object, warnings []string) Result {
	return Result{Live: actual, LastApplied: LastApplied{
		UID: actual.UID, Hash: r.Object.Hash, Overlay: r.Overlay.Digest(), Interim: r.Interim,
		Fingerprint: actual.Fingerprints[r.Manager()], Warnings: warnings,
	}}
}

// body lays over the object what is no part of its hash.
func (r Request) body(resourceVersion string) ([]byte, error) {
	data, err := r.overlaid()
	if err != nil {
		return nil, err
	}
	start, end, err := findMetadata(data)
	if err != nil {
		return nil, err
	}
	metadata, err := manifest.Parse(data[start:end])
	if err != nil {
		return nil, err
	}
	if resourceVersion != "" {
		metadata["resourceVersion"] = resourceVersion
	}
	if label := r.label(); label == "" {
		delete(manifest.Map(metadata, "labels"), v1alpha1.BundleLabel)
	} else {
		manifest.EnsureMap(metadata, "labels")[v1alpha1.BundleLabel] = label
	}
	r.holdJob(metadata)
	encoded, err := json.Marshal(metadata)
	return slices.Concat(data[:start], encoded, data[end:]), err
}

// label returns the value of the bundle label, or "" for none.
// Where a change of it would restart Pods, it stays as it is.
func (r Request) label() string {
	copied := manifest.KindCopiedToPods(r.Object.ID.GroupKind()) && manifest.CopiedToPods(r.Object.Fields(), "labels")
	switch {
	case r.Guest, copied && r.Live == nil:
		return ""
	case copied:
		return r.Live.Bundle
	}
	return r.Bundle
}

// findMetadata returns where an object's metadata is, and reads no further: the spec of a CRD can be a megabyte.
func findMetadata(object []byte) (start, end int, err error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return 0, 0, err
	}
	for {
		var value json.RawMessage
		key, err := decoder.Token()
		if err == nil {
			err = decoder.Decode(&value)
		}
		if end := int(decoder.InputOffset()); err != nil || key == "metadata" {
			return end - len(value), end, err
		}
	}
}

// overlaid takes out the fields that are ceded to others, and puts in the overlay.
func (r Request) overlaid() ([]byte, error) {
	if len(r.Object.Trust) == 0 && len(r.Object.Sites) == 0 && r.Overlay.Digest() == "" && r.Form == nil {
		return r.Object.JSON, nil
	}
	fields := r.form()
	for _, field := range manifest.TrustFields(fields) {
		if !ceded(field.Key, field.Value(), r.Live) {
			continue
		}
		field.Remove()
		if r.Object.ID.Is(manifest.APIService) {
			delete(manifest.Map(fields, "spec"), skipVerify) // It would be refused beside the other's caBundle.
		}
	}
	r.Overlay.layOver(fields)
	return json.Marshal(fields)
}

func (r Request) form() manifest.Fields {
	if r.Form != nil {
		return runtime.DeepCopyJSON(r.Form)
	}
	return r.Object.Fields()
}

// Body returns the object as it would be sent.
func (r Request) Body() (manifest.Fields, error) {
	data, err := r.body("")
	if err != nil {
		return nil, fmt.Errorf("encoding the object: %w", err)
	}
	return manifest.Parse(data)
}
