package view

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

// List prints a table with one line for each bundle and fleet.
func List(out io.Writer, scene Scene) {
	const longestMessage = 120
	if scene.Notice != "" {
		fmt.Fprintln(out, printable(scene.Notice))
	}
	if len(scene.Bundles)+len(scene.Fleets) == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE\tREVISION\tMESSAGE")
	row := func(name string, verdict report.Verdict, history []v1alpha1.Revision) {
		revision := report.RevisionName(report.Newest(history))
		message := strings.Join(strings.Fields(printable(verdict.Message)), " ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			name, printable(verdict.Headline()), revision, shorten(message, longestMessage))
	}
	for _, b := range scene.Bundles {
		row(report.Argument(b.PlatformBundle), b.Verdict(), b.Status.History)
	}
	for _, f := range scene.Fleets {
		row("fleet/"+f.Name, f.Verdict, f.Status.History)
	}
	table.Flush()
}
