package crd

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	unknownField = "unknown field"
	undecodable  = "is, or holds, a value of the wrong type"
	// wholeObject stands for the empty path.
	wholeObject = "(root)"
)

var (
	repeatedPath = regexp.MustCompile(`(?s)^.*? in body `)
	wrongType    = regexp.MustCompile(`^must be of type [\w,-]*\w`)
	// The errors of anyOf, oneOf, allOf and not have their path only in their text.
	junction   = regexp.MustCompile(`(?s)^"(.*?)" (must (?:not )?validate .*)`)
	missingKey = regexp.MustCompile(`(?s)^no such key: .* evaluating rule: (.*)`)
	// unjudged matches the failures of CEL itself, which a server with other libraries or costs may not share.
	unjudged = regexp.MustCompile(`^rule compile|evaluating rule: |for rule: |no further validation rules will be run`)
)

const required = "is required"

// IsMissingField reports whether one of a Validator's findings is only that a required field is not set.
func IsMissingField(finding string) bool { return strings.HasSuffix(finding, ": "+required) }

// describeAll words errors as "path: why". An empty why drops its error.
func describeAll(errs field.ErrorList, word func(*field.Error) string) []string {
	var found []string
	for _, err := range errs {
		path, why := err.Field, word(err)
		if path == "<nil>" {
			path = ""
			if match := junction.FindStringSubmatch(why); match != nil {
				path, why = match[1], match[2]
			}
		}
		if why != "" {
			found = append(found, cmp.Or(path, wholeObject)+": "+strings.Join(strings.Fields(why), " "))
		}
	}
	return found
}

// describe says why a value is refused, without the value.
func describe(err *field.Error) string {
	why := repeatedPath.ReplaceAllString(err.Detail, "")
	switch err.Type {
	case field.ErrorTypeRequired:
		return required
	case field.ErrorTypeDuplicate:
		return "repeats an earlier entry"
	case field.ErrorTypeTypeInvalid:
		return cmp.Or(wrongType.FindString(why), "has the wrong type")
	}
	if _, isMap := err.BadValue.(map[string]any); isMap && strings.HasSuffix(err.Field, "metadata") {
		// The detail is the decoder's.
		return undecodable
	}
	if value, ok := err.BadValue.(string); ok && value != "" {
		why = strings.TrimSuffix(why, ": "+value)
	}
	return cmp.Or(why, "is invalid")
}

// describeRule returns a broken CEL rule's fixed message.
func describeRule(err *field.Error) string {
	if match := missingKey.FindStringSubmatch(err.Detail); match != nil {
		return "lacks a field that this rule reads: " + match[1]
	}
	if err.Type == field.ErrorTypeInternal || unjudged.MatchString(err.Detail) {
		return ""
	}
	return cmp.Or(err.Detail, "breaks a validation rule")
}
