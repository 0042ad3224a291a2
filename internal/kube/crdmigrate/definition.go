// Package crdmigrate changes a CRD without losing its objects: it says beforehand what a change would cost, and moves
// stored objects to a new version. Its messages leave naming the CRD to the caller, quote no value of an object, and
// are the same each time the same thing is found.
package crdmigrate

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// definition is a CRD, live or desired.
type definition struct {
	*manifest.Definition
	fields  manifest.Fields
	storage string
}

func definitionOf(fields manifest.Fields) *definition {
	return &definition{Definition: manifest.DefinitionOf(fields), fields: fields, storage: crd.StorageVersion(fields)}
}

// readLive returns the cluster's form of a CRD, or nil if it has none.
func readLive(ctx context.Context, c *kube.Cluster, of *definition) (*definition, error) {
	fields, err := c.Get(ctx, of.ref())
	if err != nil {
		return nil, fmt.Errorf("reading CRD %s: %w", of.ref().Name, err)
	}
	if fields == nil {
		return nil, nil
	}
	return definitionOf(fields), nil
}

func (d *definition) ref() kube.Ref {
	return kube.Ref{Resource: watch.CRDs.Resource, Name: manifest.Text(d.fields, "metadata", "name")}
}

// collection addresses all objects, in all namespaces.
func (d *definition) collection(version string) kube.Ref {
	return kube.Ref{Resource: schema.GroupVersionResource{Group: d.Kind.Group, Version: version, Resource: d.Plural}}
}

func (d *definition) objectRef(version string, object manifest.Fields) kube.Ref {
	ref, id := d.collection(version), manifest.IDOf(object)
	ref.Namespace, ref.Name = id.Namespace, id.Name
	return ref
}

func (d *definition) schema(version string) *crd.Schema { return crd.SchemaOf(d.fields, version) }

func (d *definition) serves(version string) bool { return slices.Contains(d.Served, version) }

func (d *definition) established() bool {
	return slices.ContainsFunc(manifest.Maps(d.fields, "status", "conditions"), func(condition manifest.Fields) bool {
		return manifest.Text(condition, "type") == "Established" && manifest.Text(condition, "status") == "True"
	})
}

func (d *definition) hasWebhook() bool {
	return manifest.Text(d.fields, "spec", "conversion", "strategy") == "Webhook"
}

// webhook names the conversion webhook. The rest of a URL may hold a token.
func (d *definition) webhook() string {
	config := manifest.Map(d.fields, "spec", "conversion", "webhook", "clientConfig")
	if address, err := url.Parse(manifest.Text(config, "url")); err == nil && address.Host != "" {
		return "the conversion webhook at " + address.Host
	}
	return "the conversion webhook at Service " + manifest.Text(config, "service", "namespace") +
		"/" + manifest.Text(config, "service", "name")
}

// ownsWebhook is the very test by which an apply retires a webhook or leaves it.
func (d *definition) ownsWebhook() bool { return live.Summarize(d.fields).OwnConversion }

// ours reports whether the bundles' field manager set a field, given as a path through a managedFields entry.
func (d *definition) ours(path ...string) bool {
	return slices.ContainsFunc(managedFields(d.fields), func(entry manifest.Fields) bool {
		return manifest.Text(entry, "manager") == v1alpha1.FieldManager &&
			manifest.Map(manifest.Map(entry, "fieldsV1"), path...) != nil
	})
}
