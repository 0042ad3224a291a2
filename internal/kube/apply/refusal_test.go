package apply

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/fault"
)

func answer(code int32, message string, causes ...metav1.StatusCause) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message, Details: &metav1.StatusDetails{Causes: causes}}}
}

func unprocessable(field, message string) error {
	return answer(422, `Object "x" is invalid: `+field+": "+message, metav1.StatusCause{Field: field, Message: message})
}

// The messages are those of Kubernetes 1.34, except where a case says otherwise.
func TestClassify(t *testing.T) {
	const typedPatch = "failed to create typed patch object (ns/x; apps/v1, Kind=Deployment): "
	for _, c := range []struct {
		name   string
		err    error
		class  fault.Class
		detail string
	}{
		{
			"a kind that is not served yet", answer(404, "the server could not find the requested resource"),
			fault.Transient, "waits for its namespace or API: the server could not find the requested resource",
		},
		{
			"a terminating namespace", answer(403, "unable to create new content in namespace demo because it is being terminated",
				metav1.StatusCause{Type: corev1.NamespaceTerminatingCause}),
			fault.Transient, "waits for its namespace or API: unable to create new content in namespace demo because it is being terminated",
		},
		{
			"a terminating CRD", answer(403, "create not allowed while custom resource definition is terminating"),
			fault.Transient, "waits for its namespace or API: create not allowed while custom resource definition is terminating",
		},
		{
			"a duplicate key", answer(500, typedPatch+`.env: duplicate entries for key [name="LEVEL"]`),
			fault.Invalid, `is invalid: .env: duplicate entries for key [name="LEVEL"]: keep one of them`,
		},
		{
			"an unknown field", answer(500, typedPatch+".spec.version: field not declared in schema"),
			fault.Invalid, "is invalid: .spec.version: unknown field: remove it, or correct its spelling or indentation",
		},
		{
			"a webhook's denial", answer(400, `admission webhook "w" denied the request: no`),
			fault.Blocked, `was denied: admission webhook "w" denied the request: no; change the object, or the policy or permission`,
		},
		{
			"a policy's denial", answer(422, "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no"),
			fault.Blocked, "was denied: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no; change the object, or the policy or permission",
		},
		{"a quota", answer(403, "exceeded quota: q"), fault.Blocked, "was denied: exceeded quota: q; change the object, or the policy or permission"},
		{"throttling", answer(429, "Too many requests"), fault.Transient, "waits for the API server: Too many requests"},
		{
			"a lost connection", errors.New("read tcp 127.0.0.1:50123->127.0.0.1:6443: connection reset by peer"),
			fault.Transient, "waits for the API server: read tcp 127.0.0.1:6443: connection reset by peer",
		},
	} {
		NewWithT(t).Expect(Classify(c.err)).To(Equal(Refusal{Class: c.class, Detail: c.detail}), c.name)
	}
}

func TestClassifyWaitsForAWebhookThatIsDown(t *testing.T) {
	for _, cause := range []string{`no endpoints available for service "hooks"`, `service "hooks" not found`} {
		err := answer(500, `Internal error occurred: failed calling webhook "check.example.com": `+cause)
		NewWithT(t).Expect(Classify(err)).To(Equal(Refusal{
			Class: fault.Transient, Webhook: "check.example.com", Detail: "waits for webhook check.example.com to answer (" + cause + ")",
		}))
	}
}

func TestClassifyNamesTheInvalidFieldWithoutItsValue(t *testing.T) {
	for want, err := range map[string]error{
		"spec.selector: field is immutable": unprocessable("spec.selector", `Invalid value: {"matchLabels":{"app":"front"}}: field is immutable`),
		"roleRef: cannot change roleRef":    unprocessable("roleRef", `Invalid value: {"Kind":"Role","Name":"a: b"}: cannot change roleRef`),
		// Go syntax, as before Kubernetes 1.34.
		"spec.template: field is immutable":                  unprocessable("spec.template", `Invalid value: core.PodTemplateSpec{Value:"pin: 4711"}: field is immutable`),
		`type: supported values: "A", "B"`:                   unprocessable("type", `Unsupported value: "hunter2": supported values: "A", "B"`),
		"port: invalid value":                                unprocessable("port", "Invalid value: 4711"),
		"data: Too long: may not be more than 1048576 bytes": unprocessable("data", "Too long: may not be more than 1048576 bytes"),
		"etcdserver: request is too large":                   answer(500, "etcdserver: request is too large"),
	} {
		NewWithT(t).Expect(Classify(err)).To(Equal(Refusal{
			Class: fault.Invalid, Detail: "is invalid: " + want + "; correct it or, for a field that cannot change, delete the live object",
		}))
	}
}
