package view

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// List prints a table with one line for each bundle.
func List(out io.Writer, scene Scene) {
	const longestMessage = 120
	if scene.Notice != "" {
		fmt.Fprintln(out, printable(scene.Notice))
	}
	if len(scene.Bundles) == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE\tREVISION\tMESSAGE")
	for _, b := range scene.Bundles {
		verdict, revision := b.Verdict(), ""
		if len(b.Status.History) > 0 {
			revision = strconv.FormatInt(b.Status.History[0].Revision, 10)
		}
		message := strings.Join(strings.Fields(printable(verdict.Message)), " ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			b.Name, printable(verdict.headline()), cmp.Or(revision, "none"), shorten(message, longestMessage))
	}
	table.Flush()
}
