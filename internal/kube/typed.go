package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"k8s.io/client-go/rest"
)

// GetInto decodes an object into its Go type.
func GetInto[T any](ctx context.Context, c *Client, ref Ref) (*T, error) {
	return decode[T](at(c.rest.Get(), ref).Do(ctx))
}

// FirstOf returns, in their Go type, up to limit objects of a collection that match a field selector.
func FirstOf[T any](ctx context.Context, c *Client, ref Ref, fields string, limit int) ([]T, error) {
	list, err := decode[struct{ Items []T }](at(c.rest.Get(), ref).Param("limit", strconv.Itoa(limit)).
		Param("labelSelector", ref.Selector).Param("fieldSelector", fields).Do(ctx))
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func decode[T any](result rest.Result) (*T, error) {
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw() // Its error is the one checked above.
	object := new(T)
	if err := json.Unmarshal(body, object); err != nil {
		return nil, fmt.Errorf("decoding the API server's answer: %w", err)
	}
	return object, nil
}
