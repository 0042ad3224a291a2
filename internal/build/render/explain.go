package render

import (
	"regexp"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
)

var (
	// templateFrame matches a file and line in the errors of Helm and of text/template, which nest one per include.
	templateFrame = regexp.MustCompile(
		`(?:template: |(?:parse|execution) error at \()([^\s:"]+):(\d+)(?::\d+)?\)?: (?:executing "[^"]*" )?`)
	// tplArgument matches the text given to tpl, which Helm quotes in full.
	tplArgument = regexp.MustCompile(`(tpl function execution|cannot parse template)(?: for)? "(?:[^"\\]|\\.)*"`)
)

// explainTemplateError reduces Helm's error to the template, the innermost helper, and the cause.
func explainTemplateError(message string, secrets secretValues) error {
	const remedy, limit = "; correct the values or the chart", 400
	message = tplArgument.ReplaceAllString(message, "$1")
	var places []string
	cause := message
	for _, frame := range templateFrame.FindAllStringSubmatchIndex(message, -1) {
		// What tpl executes has no file, and bears the name of Helm's root template.
		if file := message[frame[2]:frame[3]]; file != "gotpl" {
			places = append(places, file+" line "+message[frame[4]:frame[5]])
		}
		cause = message[frame[1]:]
		if !strings.HasPrefix(message[frame[0]:], "template: ") {
			break // the rest is the chart's own message
		}
	}
	place := "the chart"
	if len(places) > 0 {
		place = places[0]
		if innermost := places[len(places)-1]; innermost != place {
			place += ", in " + innermost
		}
	}
	if _, name, found := strings.Cut(cause, "rendering template has a nested reference name: "); found {
		name, _, _ = strings.Cut(name, ": unable to execute")
		cause = "the template " + name + " includes itself beyond the limit of 1000 nested references"
	}
	cause = strings.Join(strings.Fields(secrets.redact(cause)), " ")
	return failedf("%s: %s%s", place, fault.Clip(strings.TrimRight(cause, "."), limit), remedy)
}
