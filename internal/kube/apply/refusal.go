package apply

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Refusal is what a failed request means. A transient one is a wait, not a failure.
type Refusal struct {
	Class fault.Class
	// Detail completes a sentence that begins with the object's name.
	Detail string
	// Webhook names the webhook that did not answer, if that is the cause.
	Webhook string
}

var (
	unansweredWebhook = regexp.MustCompile(`(?s)failed calling webhook "([^"]+)": (.*)`)
	typedPatchPrefix  = regexp.MustCompile(`(?s)^.*failed to create typed patch object \([^)]*\): `)
)

// refusalRules are tried in order. Each returns nil for an error that is not its own.
var refusalRules = []func(err error, message string) *Refusal{webhookDown, notThereYet, illTyped, denied, invalid}

// Classify reads the error of a write.
func Classify(err error) Refusal {
	message := fault.Steady(err.Error())
	for _, rule := range refusalRules {
		if refusal := rule(err, message); refusal != nil {
			return *refusal
		}
	}
	return Refusal{Class: fault.Transient, Detail: "waits for the API server: " + message}
}

// webhookDown: a ready Deployment does not prove that its webhook answers, and it will soon.
func webhookDown(_ error, message string) *Refusal {
	match := unansweredWebhook.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	return &Refusal{Webhook: match[1], Detail: "waits for webhook " + match[1] + " to answer (" + match[2] + ")"}
}

// notThereYet: the server learns of a new CRD, and of a Namespace's end, a moment apart from our watch.
func notThereYet(err error, message string) *Refusal {
	if apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) ||
		strings.Contains(message, "custom resource definition is terminating") {
		return &Refusal{Detail: "waits for its namespace or API: " + message}
	}
	return nil
}

// illTyped: wrong types, unknown fields and duplicate keys come back as HTTP 500, and are no outage.
func illTyped(_ error, message string) *Refusal {
	if !typedPatchPrefix.MatchString(message) {
		return nil
	}
	explained := manifest.ExplainTypeError(typedPatchPrefix.ReplaceAllString(message, ""))
	return &Refusal{Class: fault.Invalid, Detail: "is invalid: " + explained}
}

// IllTyped reports whether the server could not fit an object to its schema.
func IllTyped(err error) bool { return err != nil && illTyped(err, err.Error()) != nil }

// denied: policies, quotas and permissions can change while the bundle does not. Admission picks its own status code.
func denied(err error, message string) *Refusal {
	if apierrors.IsForbidden(err) || DeniedByAdmission(err) {
		return &Refusal{
			Class: fault.Blocked, Detail: "was denied: " + message + "; change the object, or the policy or permission",
		}
	}
	return nil
}

func invalid(err error, message string) *Refusal {
	if !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) && !apierrors.IsRequestEntityTooLargeError(err) &&
		!apierrors.IsMethodNotSupported(err) && !strings.Contains(message, "request is too large") {
		return nil
	}
	if causes := kube.DetailsOf(err).Causes; len(causes) > 0 {
		message = describeCauses(causes)
	}
	return &Refusal{Class: fault.Invalid, Detail: "is invalid: " + message +
		"; correct it or, for a field that cannot change, delete the live object"}
}

func describeCauses(causes []metav1.StatusCause) string {
	described := make([]string, len(causes))
	for i, cause := range causes {
		described[i] = cause.Field + ": " + withoutValue(cause.Message)
	}
	slices.Sort(described)
	return fault.Few(described, 3, ", ")
}

// withoutValue cuts the value from "Invalid value: <value>: <why>".
// For a Job it is the whole pod template, with its environment.
func withoutValue(message string) string {
	for _, prefix := range []string{"Invalid value: ", "Unsupported value: "} {
		rest, ok := strings.CutPrefix(message, prefix)
		if !ok {
			continue
		}
		decoder := json.NewDecoder(strings.NewReader(rest))
		if decoder.Decode(new(json.RawMessage)) == nil {
			rest = rest[decoder.InputOffset():]
		} else { // Before Kubernetes 1.34 the value is in Go syntax, and the last colon is the only safe place to cut.
			rest = rest[max(strings.LastIndex(rest, ": "), 0):]
		}
		if why, ok := strings.CutPrefix(rest, ": "); ok {
			return why
		}
		return strings.ToLower(strings.TrimSuffix(prefix, ": "))
	}
	return message
}
