package kube

import (
	"context"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const listPage = 500

// Page is a part of a collection.
type Page struct {
	Items []manifest.Fields
	// Next continues the list, and is empty on its last page.
	Next string
	// Remaining is the server's estimate of the objects on later pages.
	Remaining int64
}

// Page returns up to limit objects of a collection, from a continue token on. Unlike List, it fails for a collection
// that is not served: that does not prove that nothing is stored.
func (c *Client) Page(ctx context.Context, ref Ref, limit int, from string) (Page, error) {
	list, _, err := send(ctx, at(c.rest.Get(), ref).
		Param("limit", strconv.Itoa(limit)).Param("continue", from).Param("labelSelector", ref.Selector))
	for _, item := range manifest.Maps(list, "items") {
		// The items of built-in lists do not say what they are.
		if kind, ok := strings.CutSuffix(manifest.Text(list, "kind"), "List"); ok && item["kind"] == nil {
			item["apiVersion"], item["kind"] = list["apiVersion"], kind
		}
	}
	return Page{
		Items:     manifest.Maps(list, "items"),
		Next:      manifest.Text(list, "metadata", "continue"),
		Remaining: manifest.Get[int64](list, "metadata", "remainingItemCount"),
	}, err
}

// List returns all objects of a collection. One that is not served has none.
func (c *Client) List(ctx context.Context, ref Ref) ([]manifest.Fields, error) {
	items, err := c.ListServed(ctx, ref)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return items, err
}

// ListServed is List for a caller that takes an empty list as proof. It fails as Page does.
func (c *Client) ListServed(ctx context.Context, ref Ref) (items []manifest.Fields, err error) {
	for page := (Page{}); ; {
		if page, err = c.Page(ctx, ref, listPage, page.Next); err != nil {
			return nil, err
		}
		items = append(items, page.Items...)
		if page.Next == "" {
			return items, nil
		}
	}
}
