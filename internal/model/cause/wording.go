package cause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
)

// maxQuote bounds what is quoted of Kubernetes' own message.
const maxQuote = 260

// rule rewrites or recognises a part of a message.
type rule struct {
	pattern *regexp.Regexp
	text    string
}

func on(pattern, text string) rule { return rule{regexp.MustCompile(pattern), text} }

// passing is what differs between Pods, clusters and moments.
var passing = []rule{
	on(`rpc error: code = \w+ desc = `, ""),
	on(`, used: .*`, ""), // A quota's.
	on(`already used by .*pod\(s\).*`, "already used by another Pod"),
	on(`unmounted volumes=(\[.*?\]), .*`, "unmounted volumes=$1"),
	on(`(?s)\s*Mounting command:.*Output:`, ":"),
	on(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, "UID"),
	on(`(^|[^:0-9a-f])[0-9a-f]{64}\b`, "${1}ID"),
	on(`\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*(Z|[+-]\d\d:?\d\d)?`, "TIME"),
	on(`(\b\d{1,3}(\.\d{1,3}){3}\b|\[[0-9a-f]*:[0-9a-f:]+\])(:\d+)?`, "ADDRESS"),
	on(`(https?://[^\s"?]+)\?[^\s"]+`, "$1"), // A query may be a signature.
	on(`[\s\p{C}]+`, " "),
}

func steady(text string) string {
	for _, r := range passing {
		text = r.pattern.ReplaceAllString(text, r.text)
	}
	return strings.TrimSuffix(strings.TrimSpace(text), ".")
}

// Bounded redacts what a cause quotes, and only then shortens it, so that no half of a secret is left.
func (c Cause) Bounded(redact func(string) string) Cause {
	c.What, c.Why = redact(c.What), fault.Clip(redact(c.Why), maxQuote)
	return c
}

// replaceName leaves a longer name of which the given one is a part.
func replaceName(text, name, with string) string {
	return regexp.MustCompile(`(^|[^-a-z0-9])`+regexp.QuoteMeta(name)+`($|[^-a-z0-9])`).
		ReplaceAllString(text, "${1}"+with+"${2}")
}

var networkFailures = []rule{
	on(`no such host|server misbehaving`, "the host name does not resolve"),
	on(`x509:|certificate`, "the certificate is not trusted"),
	on(`connection refused`, "connection refused"),
	on(`no route to host|network is unreachable`, "no route to the host"),
	on(`(?i)timeout|timed out|deadline exceeded`, "timed out"),
}

// pullFailures has the words of containerd, CRI-O and Docker.
var pullFailures = slices.Concat([]rule{
	on(`(?i)toomanyrequests|too many requests|QPS exceeded`, "rate limit exceeded"),
	on(`no match for platform|no matching manifest|no image found in`, "not built for the node's platform"),
	on(`(?i)unauthorized|denied|forbidden|authentication required|no basic auth`, "access denied, or not found"),
	on(`(?i)not ?found|manifest unknown|name unknown`, "not found"),
}, networkFailures)

func phrase(rules []rule, message string) string {
	for _, r := range rules {
		if r.pattern.MatchString(message) {
			return r.text
		}
	}
	return ""
}

var httpStatus = regexp.MustCompile(`^failed: HTTP probe failed with statuscode: (\d+)`)

// probeFailure has fixed phrases only: the rest is a command's output or a server's answer.
func probeFailure(output string) string {
	if match := httpStatus.FindStringSubmatch(output); match != nil {
		return "HTTP status " + match[1]
	}
	return phrase(networkFailures, output)
}

var (
	nodeCount   = regexp.MustCompile(`^\d+/\d+ nodes are available: `)
	afterFilter = regexp.MustCompile(`\.? (preemption: |no new claims to deallocate).*`)
	reasonCount = regexp.MustCompile(`(^|, )\d+ `)
)

// schedulerReasons drops the counts of nodes, and the order that follows from them.
func schedulerReasons(message string) string {
	message = afterFilter.ReplaceAllString(nodeCount.ReplaceAllString(steady(message), ""), "")
	reasons := slices.DeleteFunc(reasonCount.Split(message, -1), func(reason string) bool { return reason == "" })
	slices.Sort(reasons)
	return strings.Join(reasons, ", ")
}

var refusalPrefix = regexp.MustCompile(
	`^(Error creating: |(?i:create) .* in StatefulSet \S+ failed error: )?(pods? "[^"]*" is forbidden: )?`)

// OfRefusal reads a controller's redacted FailedCreate message. owner is what the Pods would be named after.
func OfRefusal(message, owner string) Cause {
	generated := regexp.MustCompile(regexp.QuoteMeta(owner) + `(-[a-z0-9]+)?-([b-z2-9]{5}|\d+)\b`)
	return Cause{
		Kind: Refused, What: "its Pods are refused (FailedCreate)",
		Why:    steady(generated.ReplaceAllString(refusalPrefix.ReplaceAllString(message, ""), "POD")),
		Remedy: "change the Pod's spec, or the quota or policy",
	}
}
