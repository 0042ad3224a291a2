package cli

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// fleetCandidate is a fleet from a file.
type fleetCandidate struct {
	// Document is as its author wrote it.
	manifest.Document
	name string
	// fleet is as the API server would take it. Beside faults it may be nil.
	fleet  *v1alpha1.PlatformFleet
	faults []*fault.Fault
}

// isFleet tells a fleet whose kind is misspelt by its clusters.
func isFleet(document manifest.Document) bool {
	kind := manifest.IDOf(document.Fields).Kind
	return kind == fleetKind || kind != bundleKind && manifest.Map(document.Fields, "spec", "clusters") != nil
}

// addFleet checks a fleet against the CRD, and as the hub would. file is the text that holds document.
func (in *input) addFleet(document manifest.Document, file []byte) error {
	c := fleetCandidate{Document: document, name: manifest.IDOf(document.Fields).Name}
	if i := slices.IndexFunc(in.Fleets, func(other fleetCandidate) bool { return other.name == c.name }); i >= 0 {
		return fmt.Errorf("%s: fleet %s is also at %s; keep one of them, or use -k if one is a patch",
			document.Origin, c.name, in.Fleets[i].Origin)
	}
	findings := wrongType(fleetKind)
	if manifest.KindOf(document.Fields) == v1alpha1.GroupVersion.WithKind(fleetKind) {
		c.fleet, findings = offline.AdmitFleet(document.Fields)
	}
	c.faults = locateFindings(document, file, findings)
	if c.fleet != nil {
		for _, f := range content.Faults(c.fleet) {
			c.faults = append(c.faults, f.At(locateFinding(document, file, f.Message).String()))
		}
	}
	in.Fleets = append(in.Fleets, c)
	return nil
}

// noteCopies adds namespace/name, and /name, for each object that a fleet copies.
func noteCopies(fleet manifest.Fields, named map[string]bool) {
	namespace := manifest.Text(fleet, "spec", "clusters", "namespace")
	for _, wanted := range manifest.Maps(fleet, "spec", "copy") {
		name := "/" + manifest.Text(wanted, "name")
		named[name], named[namespace+name] = true, true
	}
}
