package view

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

// History prints a table of revisions. Why one failed, and the components and versions that it changed, are on lines
// below it.
func History(out io.Writer, history []v1alpha1.Revision, now time.Time) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REVISION\tOUTCOME\tCAUSE\tAGE\tTOOK\tOBJECTS\tDIGEST")
	for _, r := range history {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Revision, r.Outcome, r.Cause,
			report.Elapsed(now.Sub(r.StartedAt.Time)), report.Elapsed(report.Took(r, now)),
			report.DescribeCounts(r), report.ShortDigest(r.Digest))
	}
	table.Flush()

	rows := strings.SplitAfter(text.String(), "\n")
	fmt.Fprint(out, rows[0])
	indent := strings.Repeat(" ", len("REVISION  "))
	for i, r := range history {
		fmt.Fprint(out, rows[i+1])
		if r.Reason != "" {
			fmt.Fprintf(out, "%sfailed with %s\n", indent, r.Reason)
		}
		if r.Message != "" {
			fmt.Fprintln(out, indent+printable(r.Message))
		}
		if len(r.Components) > 0 {
			fmt.Fprintf(out, "%schanged %s\n", indent, printable(strings.Join(r.Components, ", ")))
		}
		for _, change := range r.Versions {
			fmt.Fprintln(out, indent+report.DescribeVersion(change))
		}
	}
}
