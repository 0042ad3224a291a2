package ui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// Flag is a connection flag of kubectl. Its name has no dashes.
type Flag struct{ Name, Value string }

// Connection is the flags with which a command reaches the cluster that is shown.
type Connection []Flag

// command completes a command. One that names a context is for another cluster, and gets only the kubeconfig.
func (c Connection) command(command string) string {
	if command == "" {
		return ""
	}
	elsewhere := strings.Contains(command, " --context ")
	for _, flag := range c {
		if !elsewhere || flag.Name == "kubeconfig" {
			command += " --" + flag.Name + " " + terminal.Quote(flag.Value)
		}
	}
	return command
}

func (c Connection) steps(steps []report.Step) (completed []report.Step) {
	for _, step := range steps {
		completed = append(completed, report.Step{Advice: step.Advice, Command: c.command(step.Command)})
	}
	return completed
}

// logsCommand is strict, as a message also quotes what webhooks and containers have written.
var logsCommand = regexp.MustCompile(`(?:; )?see ` + "`" +
	`(kubectl logs -n \w[-\w]* \w+/\w[-.\w]* -c \w[-\w]*(?: --previous| --all-pods| --ignore-errors)*)` + "`")

// withoutLogs is a message less the commands that logSteps offers.
func withoutLogs(message string) string { return logsCommand.ReplaceAllString(message, "") }

// logSteps offers the commands that a bundle's message gives for its Pods' logs.
func logSteps(message string) (steps []report.Step) {
	for _, match := range logsCommand.FindAllStringSubmatch(message, -1) {
		step := report.Step{Advice: "Read the logs:", Command: match[1]}
		if !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return steps
}

var unreadyObject = regexp.MustCompile(`\b([A-Z]\w+) (?:([a-z0-9][-a-z0-9]*)/)?([a-z0-9][-.a-z0-9]*) is not ready`)

// describeSteps offers a look at the first few objects that a message says are not ready.
func describeSteps(message string) (steps []report.Step) {
	const most = 3
	for _, match := range unreadyObject.FindAllStringSubmatch(message, -1) {
		step := report.Step{Command: "kubectl describe " + strings.ToLower(match[1]) + "/" + match[3]}
		if match[2] != "" {
			step.Command += " -n " + match[2]
		}
		if len(steps) < most && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	if len(steps) > 0 {
		steps[0].Advice = "Look at what it waits for:"
	}
	return steps
}

// silenceStep is for a bundle or a fleet on which the operator has not reported.
func silenceStep(argument string) report.Step {
	return report.Step{Advice: "If this lasts, find out why:", Command: "kubectl bundle status " + argument}
}
