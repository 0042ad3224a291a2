package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// requestTimeout leaves room for the slowest webhook that Kubernetes allows, 30 s.
const requestTimeout = 45 * time.Second

// Ref addresses an object or, with no name, a collection.
type Ref struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
	// Selector narrows a collection by labels.
	Selector string
}

// Client sends JSON as it is, and returns each request's own warnings.
type Client struct {
	rest rest.Interface
}

// Applied is a server-side apply. It is always forced: ownership is settled before it is sent.
type Applied struct {
	Body    []byte
	Manager string
	DryRun  bool
}

// Get returns an object, or nil if there is none.
func (c *Client) Get(ctx context.Context, ref Ref) (manifest.Fields, error) {
	fields, err := c.Fetch(ctx, ref)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return fields, err
}

// Apply returns the object as it now is, and the server's warnings.
func (c *Client) Apply(ctx context.Context, ref Ref, patch Applied) (manifest.Fields, []string, error) {
	request := at(c.rest.Patch(types.ApplyPatchType), ref).
		Param("fieldManager", patch.Manager).Param("force", "true").Body(patch.Body)
	// For an apply this only has the server parse the body again, to look for a key that is there twice, which a map
	// cannot give. Unknown fields are refused whatever it says.
	request.Param("fieldValidation", metav1.FieldValidationIgnore)
	if patch.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	return send(ctx, request)
}

// ApplyDryRun asks the server whether it would accept an object.
func (c *Client) ApplyDryRun(ctx context.Context, ref Ref, body []byte) error {
	_, _, err := c.Apply(ctx, ref, Applied{Body: body, Manager: v1alpha1.FieldManager, DryRun: true})
	return err
}

// Create posts an object to its collection.
func (c *Client) Create(ctx context.Context, ref Ref, body []byte) (manifest.Fields, error) {
	fields, _, err := send(ctx, c.post(ref, body))
	return fields, err
}

// CreateDryRun asks whether Create would succeed.
func (c *Client) CreateDryRun(ctx context.Context, ref Ref, body []byte) error {
	_, _, err := send(ctx, c.post(ref, body).Param("dryRun", metav1.DryRunAll))
	return err
}

func (c *Client) post(ref Ref, body []byte) *rest.Request {
	ref.Name = ""
	return at(c.rest.Post(), ref).SetHeader("Content-Type", "application/json").
		Param("fieldManager", v1alpha1.FieldManager).Body(body)
}

// Patch sends any other kind of patch, as the operator's field manager.
func (c *Client) Patch(ctx context.Context, ref Ref, patchType types.PatchType, body []byte) (manifest.Fields, error) {
	fields, _, err := send(ctx,
		at(c.rest.Patch(patchType), ref).Param("fieldManager", v1alpha1.FieldManager).Body(body))
	return fields, err
}

// Delete deletes an object, and its dependents in the background, only if it is still the given version of the given
// object. It returns the object if it lingers, and nil if it is gone.
func (c *Client) Delete(ctx context.Context, ref Ref, uid types.UID, resourceVersion string) (manifest.Fields, error) {
	return c.DeleteWith(ctx, ref, uid, resourceVersion, metav1.DeletePropagationBackground)
}

// DeleteWith is Delete with a choice of what happens to the dependents.
func (c *Client) DeleteWith(
	ctx context.Context, ref Ref, uid types.UID, resourceVersion string, propagation metav1.DeletionPropagation,
) (manifest.Fields, error) {
	options := metav1.DeleteOptions{
		TypeMeta:          metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"},
		Preconditions:     &metav1.Preconditions{UID: &uid, ResourceVersion: &resourceVersion},
		PropagationPolicy: &propagation,
	}
	body, _ := json.Marshal(options) // Strings always encode.
	fields, _, err := send(ctx, at(c.rest.Delete(), ref).SetHeader("Content-Type", "application/json").Body(body))
	if Absent(err, ref) || err == nil && manifest.Text(fields, "metadata", "deletionTimestamp") == "" {
		return nil, nil
	}
	return fields, err
}

func at(request *rest.Request, ref Ref) *rest.Request {
	if ref.Resource.Group == "" {
		request.AbsPath("api", ref.Resource.Version)
	} else {
		request.AbsPath("apis", ref.Resource.Group, ref.Resource.Version)
	}
	request.NamespaceIfScoped(ref.Namespace, ref.Namespace != "").Resource(ref.Resource.Resource)
	if ref.Name != "" {
		request.Name(ref.Name)
	}
	return request.SetHeader("Accept", "application/json")
}

func send(ctx context.Context, request *rest.Request) (manifest.Fields, []string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, nil, err
	}
	var warnings []string
	for _, warning := range result.Warnings() {
		warnings = append(warnings, warning.Text)
	}
	body, _ := result.Raw() // Its error is the one checked above.
	fields, err := manifest.Parse(body)
	return fields, warnings, err
}

// Fetch is Get for a caller that must tell a missing object from a missing API: it returns the server's NotFound.
func (c *Client) Fetch(ctx context.Context, ref Ref) (manifest.Fields, error) {
	fields, _, err := send(ctx, at(c.rest.Get(), ref))
	return fields, err
}

// Amendment is a merge patch under a field manager of the caller's choice.
type Amendment struct {
	Fields      manifest.Fields
	Manager     string
	Subresource string
	DryRun      bool
}

// Amend returns the object as it now is.
func (c *Client) Amend(ctx context.Context, ref Ref, amendment Amendment) (manifest.Fields, error) {
	body, err := json.Marshal(amendment.Fields)
	if err != nil {
		return nil, fmt.Errorf("encoding a patch: %w", err)
	}
	request := at(c.rest.Patch(types.MergePatchType), ref).Param("fieldManager", amendment.Manager).Body(body)
	if amendment.Subresource != "" {
		request.SubResource(amendment.Subresource)
	}
	if amendment.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	fields, _, err := send(ctx, request)
	return fields, err
}
