package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// History prints a table of revisions. Why one failed, and the components and versions that it changed, are on lines
// below it.
func History(out io.Writer, history []v1alpha1.Revision, now time.Time) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REVISION\tOUTCOME\tCAUSE\tAGE\tTOOK\tOBJECTS\tDIGEST")
	for _, r := range history {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Revision, r.Outcome, r.Cause,
			elapsed(now.Sub(r.StartedAt.Time)), elapsed(took(r, now)), describeCounts(r), ShortDigest(r.Digest))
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
			fmt.Fprintln(out, indent+DescribeVersion(change))
		}
	}
}

func describeCounts(r v1alpha1.Revision) string {
	var counts []string
	for i, n := range []int32{r.Created, r.Updated, r.Deleted} {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%c%d", "+~-"[i], n))
		}
	}
	return cmp.Or(strings.Join(counts, " "), "none")
}
