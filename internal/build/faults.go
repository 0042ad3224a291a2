package build

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func invalidf(format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonManifestInvalid, format, args...)
}

func missingf(format string, args ...any) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonReferenceMissing, format, args...)
}

func reservedFault(reason v1alpha1.Reason, id manifest.ID) *fault.Fault {
	return fault.Invalidf(reason,
		"%s is reserved for the operator's state, which no bundle may read or write: use another name", id)
}
