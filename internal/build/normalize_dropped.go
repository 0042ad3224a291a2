package build

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/build/apiconvert"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// suspect is a document with fields that its schema lacks.
type suspect struct {
	manifest.Document
	id     manifest.ID
	fields []manifest.Field
}

// dropAsUnderHelm takes out of a fresh render the unknown fields that the component's Helm release had too. Any other
// is left for the checks to refuse.
func (n *normalizer) dropAsUnderHelm(ctx context.Context, d *draft, past *past) error {
	c := d.component
	for _, stored := range past.own() {
		if len(c.Dropped) == 0 && !d.reused {
			c.Dropped = stored.Dropped
		}
	}
	stateLost := past.installed && past.current == nil
	if c.Version == "" || !c.Adopt && len(c.Dropped) == 0 && !stateLost {
		return nil
	}
	suspects, err := n.suspects(ctx, d.namespace, d.documents)
	if err != nil {
		return err
	}
	rendered := map[manifest.ID]bool{}
	for _, document := range d.documents {
		rendered[d.idOf(document)] = true
	}
	isNew := func(s suspect, field manifest.Field) bool {
		return !release.WasDropped(c.Dropped, release.DroppedField{Object: s.id, Path: field.Path}, rendered)
	}
	hasNew := func(s suspect) bool {
		return slices.ContainsFunc(s.fields, func(field manifest.Field) bool { return isNew(s, field) })
	}
	if slices.ContainsFunc(suspects, hasNew) {
		if err := n.recallDropped(ctx, d); err != nil {
			return err
		}
	}
	var warnings findings
	for _, s := range suspects {
		s.fields = slices.DeleteFunc(s.fields, func(field manifest.Field) bool { return isNew(s, field) })
		dropped, err := n.dropRefused(ctx, s)
		if err != nil {
			return err
		}
		for _, path := range dropped {
			warnings.add("the unknown field "+path+" is left out, as the API server dropped it under Helm: "+
				"correct the chart or its values", manifest.IDOf(s.Fields))
		}
	}
	d.warn(warnings.lines()...)
	return nil
}

func (n *normalizer) suspects(ctx context.Context, namespace string, documents []manifest.Document) ([]suspect, error) {
	var found []suspect
	for _, document := range documents {
		gvk, paths := manifest.KindOf(document.Fields), manifest.UnknownFields(document.Fields)
		if kind := n.kinds.find(ctx, gvk.GroupKind()); kind != nil && !manifest.BuiltIn(gvk.Group) {
			schemas, err := kind.schemas()
			if err != nil {
				return nil, err
			}
			paths = crd.UnknownFields(schemas[gvk.Version], document.Fields)
		}
		if fields := manifest.FieldsAt(document.Fields, paths); len(fields) > 0 {
			found = append(found, suspect{Document: document, id: idIn(namespace, document), fields: fields})
		}
	}
	return found, nil
}

// recallDropped adds the unknown fields in Helm's record, which adoption keeps, to those that the component knows.
func (n *normalizer) recallDropped(ctx context.Context, d *draft) error {
	c := d.component
	namespace, name := c.HelmRecords()
	old, err := helmrelease.FindRelease(ctx, n.cluster, namespace, name)
	if err != nil && fault.From(err).Class == fault.Transient {
		return err
	} else if old == nil {
		return nil
	}
	var documents []manifest.Document
	for _, text := range append([][]byte{old.Manifest}, old.Extras...) {
		decoded, _ := manifest.Decode("", text) // What cannot be read vouches for no field.
		documents = append(documents, decoded...)
	}
	for _, document := range documents {
		_, _ = apiconvert.Convert(document.Fields, servedBy(n.cluster)) // Nor does what cannot be converted.
	}
	for _, document := range d.documents {
		// Helm records no CRD of a sub-chart, but those of the same chart are the ones that it sent.
		if c.Takeover == release.TakeoverAsIs && document.Origin.InCRDsDir() {
			documents = append(documents, document)
		}
	}
	suspects, err := n.suspects(ctx, d.namespace, documents)
	for _, s := range suspects {
		for _, field := range s.fields {
			dropped := release.DroppedField{Object: s.id, Path: field.Path}
			if !slices.Contains(c.Dropped, dropped) {
				c.Dropped = append(slices.Clip(c.Dropped), dropped)
			}
		}
	}
	return err
}

// dropRefused removes those of a suspect's fields that the cluster refuses, and returns their paths. A cluster that is
// newer than this build may know some, and a refusal names only one field of each map.
func (n *normalizer) dropRefused(ctx context.Context, s suspect) (paths []string, err error) {
	gvk, id := manifest.KindOf(s.Fields), s.id
	kind := n.cluster.Kind(gvk.GroupKind())
	if !kind.Serves(gvk.Version) {
		return nil, nil
	}
	if !kind.Namespaced {
		id.Namespace = ""
	}
	for left := s.fields; len(left) > 0; {
		body, _ := json.Marshal(s.Fields) // It was decoded from JSON.
		refusal := n.cluster.ApplyDryRun(ctx, kind.Ref(gvk.Version, id), body)
		if unanswered(refusal) {
			return nil, fmt.Errorf("checking the fields of %s: %w", id, refusal)
		}
		var unnamed []manifest.Field
		for _, field := range left {
			if !apply.IllTyped(refusal) || !strings.Contains(refusal.Error(), "."+field.Key+": ") {
				unnamed = append(unnamed, field)
				continue
			}
			field.Remove()
			paths = append(paths, field.Path)
		}
		if len(unnamed) == len(left) {
			break
		}
		left = unnamed
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// unanswered reports whether a dry run failed before the server had looked at the object's fields.
func unanswered(err error) bool {
	if err == nil || apierrors.IsNotFound(err) {
		return false
	}
	refusal := apply.Classify(err)
	return refusal.Class == fault.Transient && refusal.Webhook == ""
}
