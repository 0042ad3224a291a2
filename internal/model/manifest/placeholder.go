package manifest

import (
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// filledLists names, by kind, the list that is shipped empty for a controller to fill. Any other empty list means
// "none", as in a Role's rules or a NetworkPolicy's ingress, and what someone adds to it is drift.
var filledLists = map[schema.GroupKind][]string{
	{Kind: "Endpoints"}:                                {"subsets"},
	{Kind: "ServiceAccount"}:                           {"imagePullSecrets"},
	{Group: "discovery.k8s.io", Kind: "EndpointSlice"}: {"endpoints", "ports"},
}

// IsPlaceholder reports whether the value at a path only keeps a place for someone else to fill.
func IsPlaceholder(kind schema.GroupKind, path []string, value any) bool {
	if items, isList := value.([]any); isList {
		return len(items) == 0 && len(path) == 1 && slices.Contains(filledLists[kind], path[0])
	}
	text, isText := value.(string)
	switch {
	case !isText, len(path) > 1 && path[len(path)-2] == "labels": // Selectors match a label's empty value.
		return false
	case kind == Secret && len(path) == 2 && path[0] == "data":
		return blankSecretValue(path[1], text)
	}
	return strings.TrimSpace(text) == ""
}

func blankSecretValue(key, encoded string) bool {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	text := strings.Join(strings.Fields(string(decoded)), "")
	// The server demands JSON in a pull secret, so that is as empty as one can be.
	emptyLogin := (key == corev1.DockerConfigJsonKey || key == corev1.DockerConfigKey) &&
		(text == "{}" || text == `{"auths":{}}`)
	return err == nil && (text == "" || emptyLogin)
}

// HasPlaceholder reports whether any field of an object is a placeholder.
func HasPlaceholder(object Fields) bool {
	kind := KindOf(object).GroupKind()
	if kind == CRD { // An empty default in a schema is nobody's to fill.
		return holdsPlaceholder(kind, []string{"metadata"}, Map(object, "metadata"))
	}
	return holdsPlaceholder(kind, nil, object)
}

func holdsPlaceholder(kind schema.GroupKind, path []string, fields Fields) bool {
	for key, value := range fields {
		below := append(slices.Clip(path), key)
		holds := func(inner Fields) bool { return holdsPlaceholder(kind, below, inner) }
		if IsPlaceholder(kind, below, value) || holds(Map(fields, key)) ||
			slices.ContainsFunc(Maps(fields, key), holds) {
			return true
		}
	}
	return false
}
