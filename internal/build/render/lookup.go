package render

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
)

// lookupProvider serves Helm's lookup function in a worker, by asking the parent.
type lookupProvider func(Query) []byte

// GetClientFor calls every kind namespaced, so that the namespace reaches the parent, which knows the kind's scope.
func (ask lookupProvider) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return lookupClient{ask: ask, query: Query{APIVersion: apiVersion, Kind: kind}}, true, nil
}

// lookupClient has the three methods of a dynamic client that Helm's lookup calls.
type lookupClient struct {
	dynamic.ResourceInterface
	ask   lookupProvider
	query Query
}

func (c lookupClient) Namespace(namespace string) dynamic.ResourceInterface {
	c.query.Namespace = namespace
	return c
}

func (c lookupClient) Get(
	_ context.Context, name string, _ metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	c.query.Name = name
	fields, err := c.find()
	return &unstructured.Unstructured{Object: fields}, err
}

func (c lookupClient) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	fields, err := c.find()
	list := &unstructured.UnstructuredList{}
	list.SetUnstructuredContent(fields)
	return list, err
}

func (c lookupClient) find() (fields map[string]any, err error) {
	found := c.ask(c.query)
	if len(found) == 0 {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: c.query.Kind}, c.query.Name)
	}
	err = json.Unmarshal(found, &fields)
	return fields, err
}
