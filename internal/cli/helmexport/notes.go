package helmexport

import (
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

func (e *Export) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// noteObjects puts the names of some objects, if there are any, in the place of the format's verb.
func (e *Export) noteObjects(ids []manifest.ID, format string) {
	var names []string
	for _, id := range slices.SortedFunc(slices.Values(ids), manifest.ID.Compare) {
		names = append(names, id.String())
	}
	if len(names) > 0 {
		e.note(format, fault.Few(names, 5, ", "))
	}
}

// noteDifferences says where Helm will not treat a chart as the bundle has.
func (e *Export) noteDifferences(c *release.Component) {
	var secrets, precious, unmarked []manifest.ID
	for _, object := range c.Objects {
		annotations := manifest.TextMap(object.Fields(), "metadata", "annotations")
		switch {
		case c.FromCRDsDir(object):
		case object.ID.Is(manifest.Secret):
			secrets = append(secrets, object.ID)
		case manifest.KindCopiedToPods(object.ID.GroupKind()):
			unmarked = append(unmarked, object.ID)
		case order.Protected(object.ID) && annotations["helm.sh/resource-policy"] != "keep":
			precious = append(precious, object.ID)
		}
	}
	e.noteObjects(secrets, "If the chart generates a value in %s, and does not look it up, "+
		"`helm upgrade` replaces it: set it in the values first.")
	e.noteObjects(precious, "The bundle would never have deleted %s, and `helm uninstall` does.")
	e.noteObjects(unmarked, "Helm's first upgrade labels %s, which may restart its Pods.")
	for _, phase := range e.Bundle.Spec.Phases {
		for _, spec := range phase.Components {
			if spec.Name == c.Name && len(spec.Patches) > 0 {
				e.note("`helm upgrade` undoes the patches of component %s, unless a post-renderer makes them.", c.Name)
			}
		}
	}
	if len(c.Certificates) > 0 {
		e.note("Helm's next upgrade of %s needs cert-manager, which the operator has stood in for.", c.Release)
	}
}

// noteCertificates says what is no longer renewed.
func (e *Export) noteCertificates() {
	for _, certificate := range e.Record.Current.AllCertificates() {
		if e.stays.Steps[certificate.Secret] != nil {
			continue
		}
		expiry := ""
		for _, status := range e.Bundle.Status.Certificates {
			if status.Name == certificate.Name && status.ExpiresAt != nil {
				expiry = ", and expires at " + status.ExpiresAt.UTC().Format(time.RFC3339)
			}
		}
		e.note("The certificate in %s is no longer renewed%s.", certificate.Secret, expiry)
	}
	var injected []manifest.ID
	if e.Component == "" {
		injected = slices.Clone(e.Record.Injected)
	}
	for id, t := range e.transfers {
		if t.Injected && !id.Is(manifest.Secret) {
			injected = append(injected, id)
		}
	}
	e.noteObjects(injected, "The injected CA stays in %s, and is no longer renewed there.")
}
