package crdmigrate

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	// retryAtOnce is not zero, which would read as never.
	retryAtOnce = 10 * time.Millisecond
	retrySoon   = 2 * time.Second
	// retrySlowly is for what a person must fix.
	retrySlowly = 30 * time.Second
)

var (
	unansweredWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"`)
	denier            = regexp.MustCompile(
		`(admission webhook "[^"]+"|ValidatingAdmissionPolicy '[^']+').* denied (?:the )?request`)
)

// webhookHints stand in for a webhook's error, which varies between attempts and may quote an object.
var webhookHints = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`service "[^"]+" not found`), " (its Service does not exist)"},
	{regexp.MustCompile(`x509: `), " (its certificate is not trusted)"},
}

// conversionFailed also covers a webhook whose caBundle does not parse, for which the server gives no detail.
func conversionFailed(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "conversion webhook for ") ||
		strings.Contains(err.Error(), "error resolving resource"))
}

// stopAt turns a failed request into a wait, if it is one. The object is nil if the request was for a list.
func (m *migration) stopAt(err error, object manifest.Fields) (*Outcome, error) {
	unanswered, refused, id := unansweredWebhook.FindStringSubmatch(err.Error()), refusal(err), manifest.IDOf(object)
	switch {
	case errors.Is(err, errUnserved):
		return m.unserved(), nil
	case unanswered != nil:
		return waiting(retrySoon, "waits for admission webhook "+unanswered[1]+" to answer"+webhookHint(err)), nil
	case conversionFailed(err) && m.live.hasWebhook():
		return waiting(retrySoon, "waits for "+m.live.webhook()+" to convert its objects"+webhookHint(err)), nil
	case refused != "" && object != nil:
		return waiting(retrySlowly, "waits for "+id.String()+", which cannot be rewritten: "+refused), nil
	case apierrors.IsConflict(err) && object != nil:
		return waiting(retrySoon, "waits for a gap between the writes to "+id.String()), nil
	case apierrors.IsNotFound(err), apierrors.IsTooManyRequests(err):
		return waiting(retrySoon, "waits for the API server to serve its objects"), nil
	}
	return nil, err
}

func waiting(retry time.Duration, why string) *Outcome {
	return &Outcome{Waiting: why, RetryAfter: retry}
}

func webhookHint(err error) string {
	for _, h := range webhookHints {
		if h.pattern.MatchString(err.Error()) {
			return h.hint
		}
	}
	return ""
}

// refusal says why the server will not write an object, and is empty for any other error.
func refusal(err error) string {
	if match := denier.FindStringSubmatch(err.Error()); match != nil {
		return match[1] + " denies it; change the object or the policy"
	}
	switch {
	case !kube.Answered(err):
		return ""
	case apierrors.IsInvalid(err):
		return "it is invalid" + invalidFields(err) + "; correct or delete it"
	case apierrors.IsForbidden(err):
		return "patching it is forbidden; grant the permission"
	case apierrors.IsNotFound(err) && kube.DetailsOf(err).Kind == "namespaces":
		return "its Namespace is gone; create that again, or delete the object"
	case apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err),
		strings.Contains(err.Error(), "request is too large"):
		return "the API server refuses it as malformed or too large; correct or delete it"
	}
	return ""
}

func invalidFields(err error) string {
	var paths []string
	for _, cause := range kube.DetailsOf(err).Causes {
		if cause.Field != "" && cause.Field != "<nil>" {
			paths = append(paths, cause.Field)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	slices.Sort(paths)
	return " at " + fault.Few(slices.Compact(paths), namesShown, ", ")
}
