package apply

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// immutableWordings are the ways in which a server says that a field cannot change.
var immutableWordings = []struct {
	// of says whose wording it is.
	of      string
	pattern *regexp.Regexp
}{
	{"a Job's template, selectors, a Secret's type, immutable data, claims, and most CRDs",
		regexp.MustCompile(`(?i)\b(is|are) immutable\b`)},
	{"a StatefulSet's spec", regexp.MustCompile(`^updates to statefulset spec for fields other than `)},
	{"a binding's roleRef", regexp.MustCompile(`^cannot change roleRef$`)},
	{"a Service's clusterIP and loadBalancerClass", regexp.MustCompile(`^may not change once set$`)},
	{"a Pod's spec", regexp.MustCompile(`^pod updates may not (change fields other than |add or remove containers$)`)},
	{"a StorageClass", regexp.MustCompile(`^updates to \w+ are forbidden\.?$`)},
	{"a PriorityClass's value", regexp.MustCompile(`^may not be changed in an update\.?$`)},
	{"a CRD's rule with a terse message", regexp.MustCompile(`(?i)^immutable( field| value)?\.?$`)},
	{"a CRD's rule in plain words",
		regexp.MustCompile(`(?i)\bcannot be (changed|modified|updated)( once \w+| after creation)?\.?$`)},
	{"a CRD's rule with no message", regexp.MustCompile(`^failed rule: (self ?== ?oldSelf|oldSelf ?== ?self)$`)},
}

var (
	// otherDemand finds a wording that only mentions immutability: "size must be 1 when the disk is immutable".
	otherDemand = regexp.MustCompile(
		`(?i)\b(must|should|when|while|if|unless|only|because)\b.*\b((is|are) immutable|cannot be)\b`)
	// valueless is a cause that quotes no value, as newer servers write for a rule on an object or a list.
	valueless = regexp.MustCompile(`^Invalid value: ((?:failed rule: )?[A-Za-z][^"{\[:]*)$`)
	quoted    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`)
)

// Immutable returns the fields, sorted, if a write was refused only because they cannot change, and nil otherwise. The
// caller may go on to delete the object, so any doubt gives nil.
func Immutable(err error) (fields []string) {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || status.ErrStatus.Code != http.StatusUnprocessableEntity || status.ErrStatus.Details == nil {
		return nil
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		// An admission policy's cause has no type, and immutable metadata means that we addressed another object.
		errorType := field.ErrorType(cause.Type)
		refused := errorType == field.ErrorTypeInvalid || errorType == field.ErrorTypeForbidden
		if !refused || strings.HasPrefix(cause.Field, "metadata.") || !saysImmutable(wordingOf(cause.Message)) {
			return nil
		}
		fields = append(fields, fieldName(cause.Field))
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// wordingOf leaves of a cause what the server itself says: no value, no quotation, and not the diff that may follow.
func wordingOf(message string) string {
	if match := valueless.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(withoutValue(message), "Forbidden: "), "\n")
	return quoted.ReplaceAllString(line, `""`)
}

func saysImmutable(wording string) bool {
	if strings.Count(wording, `"`)%2 != 0 {
		return false // A value in Go syntax was cut at a colon inside it.
	}
	for _, known := range immutableWordings {
		if known.pattern.MatchString(wording) {
			return !otherDemand.MatchString(wording)
		}
	}
	return false
}

// fieldName names the place of a CRD's rule on the whole object, which has no path.
func fieldName(path string) string {
	if path == "" || path == "<nil>" {
		return "(the whole object)"
	}
	return path
}
