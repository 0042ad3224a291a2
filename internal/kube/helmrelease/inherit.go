// Package helmrelease moves what another installer made to a bundle: its fields, and its record of a Helm release.
package helmrelease

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// installers are the field managers whose fields came from a manifest.
var installers = []string{
	"helm", "kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "kapp",
	"before-first-apply", "helm-controller", "kustomize-controller", "argocd-controller",
}

// installerMarks give away an installer under another name, such as a program built on Helm's library.
var installerMarks = []string{"meta.helm.sh/release-name", corev1.LastAppliedConfigAnnotation}

const kappPrefix = "kapp.k14s.io/"

// Inherit returns a JSON patch that gives the old installers' fields of a live object to the operator, so that its next
// apply of desired removes those that the bundle does not declare. It returns nil if there is nothing to inherit.
// The server answers Conflict if the object has changed since it was read.
func Inherit(object, desired manifest.Fields) []byte {
	var entries []manifest.Fields
	owned, theirs, found := fieldpath.NewSet(), fieldpath.NewSet(), false
	adopted := adoption{actual: object, desired: desired}
	for _, entry := range manifest.Maps(object, "metadata", "managedFields") {
		manager, applied := manifest.Text(entry, "manager"), isApply(entry)
		switch fields := mainFields(entry); {
		case fields != nil && manager == v1alpha1.FieldManager && applied:
			owned = owned.Union(fields)
		case fields != nil && (slices.Contains(installers, manager) || hasInstallerMark(fields)):
			fields = heritable(object, fields, applied)
			retained := adopted.retained(manager, fields)
			owned, theirs, found = owned.Union(fields), theirs.Union(retained), true
			if !retained.Empty() {
				entries = append(entries, withFields(entry, retained))
			}
		case fields != nil:
			entries, theirs = append(entries, entry), theirs.Union(adopted.filled(fields))
		default:
			entries = append(entries, entry)
		}
	}
	if !found {
		return nil
	}
	ours := applyEntry(v1alpha1.FieldManager, manifest.Text(desired, "apiVersion"))
	return replaceEntries(object, append(entries, withFields(ours, owned.Difference(theirs))))
}

// mainFields returns the fields of an entry, or nil if it is a subresource's or in an unknown format.
func mainFields(entry manifest.Fields) *fieldpath.Set {
	data, err := json.Marshal(manifest.Map(entry, "fieldsV1"))
	fields := fieldpath.NewSet()
	if err != nil || manifest.Text(entry, "subresource") != "" || manifest.Map(entry, "fieldsV1") == nil ||
		fields.FromJSON(bytes.NewReader(data)) != nil {
		return nil
	}
	return fields
}

// hasInstallerMark visits every field: the set's iterator panics if a loop leaves it early.
func hasInstallerMark(fields *fieldpath.Set) (found bool) {
	fields.Iterate(func(path fieldpath.Path) {
		text := shape(path)
		annotation, isAnnotation := strings.CutPrefix(text, ".metadata.annotations.")
		found = found || isAnnotation && slices.Contains(installerMarks, annotation) ||
			strings.HasPrefix(text, ".metadata.labels."+kappPrefix)
	})
	return found
}

// applyEntry returns an entry of managedFields that has no fields yet.
func applyEntry(manager, apiVersion string) manifest.Fields {
	return manifest.Fields{
		"manager": manager, "operation": string(metav1.ManagedFieldsOperationApply), "apiVersion": apiVersion,
		"fieldsType": "FieldsV1",
	}
}

func isApply(entry manifest.Fields) bool {
	return manifest.Text(entry, "operation") == string(metav1.ManagedFieldsOperationApply)
}

// replaceEntries sets the resource version where it could test it: a failed test is a 422, as bad input is.
func replaceEntries(object manifest.Fields, entries []manifest.Fields) []byte {
	patch, _ := json.Marshal([]manifest.Fields{ // What was decoded from JSON encodes.
		{"op": "replace", "path": "/metadata/managedFields", "value": entries},
		{
			"op": "replace", "path": "/metadata/resourceVersion",
			"value": manifest.Text(object, "metadata", "resourceVersion"),
		},
	})
	return patch
}
