package render

import "strings"

// Unquoted returns an error of kustomize up to where it starts to quote an object, which may be a Secret.
func Unquoted(err error) string {
	cause := kustomizeNoise.ReplaceAllString(triedAsFolder.ReplaceAllString(err.Error(), "$1"), "")
	return strings.TrimRight(objectDump.ReplaceAllString(cause, ""), ` :.,"`)
}
