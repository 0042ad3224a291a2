package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// decodingPreamble matches what the server says of its own workings before it names the fault.
var decodingPreamble = regexp.MustCompile(
	`^failed to (create typed patch|convert new) object \(.*?\)( to proper version)?: (.*error decoding from json: )?`)

// explainRefusal gives each of the server's objections a line.
func explainRefusal(document manifest.Document, err error) error {
	place := fmt.Sprintf("%s: %s", document.Origin, manifest.IDOf(document.Fields))
	status, ok := errors.AsType[*apierrors.StatusError](err)
	switch {
	case apierrors.IsConflict(err):
		return fmt.Errorf("%s: %w\nRemove those fields from the file, or take them over with --force-conflicts",
			place, err)
	case ok && apierrors.IsInvalid(err) && len(cmp.Or(status.ErrStatus.Details, &metav1.StatusDetails{}).Causes) > 0:
		message := place + " is invalid:"
		for _, cause := range status.ErrStatus.Details.Causes {
			if !strings.Contains(cause.Message, "some validation rules were not checked") {
				message += "\n  " + strings.TrimPrefix(cause.Field+": ", "<nil>: ") +
					strings.Replace(cause.Message, cause.Field+" in body ", "", 1)
			}
		}
		return errors.New(message)
	}
	return fmt.Errorf("%s: %s", place, manifest.ExplainTypeError(decodingPreamble.ReplaceAllString(err.Error(), "")))
}
