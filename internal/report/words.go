package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// printable blanks control characters.
func printable(text string) string { return terminal.Printable(text, ' ') }

// ShortDigest is enough of a digest to tell it from another.
func ShortDigest(digest string) string {
	const shown = 12
	digest = strings.TrimPrefix(digest, "sha256:")
	return digest[:min(shown, len(digest))]
}

// DescribePlan lists what an approval would change.
func DescribePlan(plan *v1alpha1.PlanStatus) []string {
	items := []string{ShortDigest(plan.Digest) + ": " + printable(plan.Summary)}
	for _, change := range plan.Versions {
		items = append(items, DescribeVersion(change))
	}
	for _, change := range plan.Changes {
		items = append(items, printable(change))
	}
	if more := int(plan.Create+plan.Update+plan.Remove) - len(plan.Changes); more > 0 {
		items = append(items, fmt.Sprintf("and %d more", more))
	}
	return items
}

// DescribeVersion words the change of a component's version.
func DescribeVersion(change v1alpha1.VersionChange) string {
	switch {
	case change.From == "":
		return printable(change.Component + " " + change.To)
	case change.To == "":
		return change.Component + " removed"
	}
	return printable(change.Component + " " + change.From + " to " + change.To)
}

// DescribeMigrations words the progress of each migration.
func DescribeMigrations(migrations []v1alpha1.MigrationStatus) (items []string) {
	for _, m := range migrations {
		items = append(items, fmt.Sprintf("%s: %s, %d of about %d objects", m.CRD, m.Stage, m.Done, m.Total))
	}
	return items
}

// DescribeRevision words the newest revision.
func DescribeRevision(history []v1alpha1.Revision, now time.Time) string {
	if len(history) == 0 {
		return ""
	}
	r := history[0]
	if r.FinishedAt == nil {
		return fmt.Sprintf("revision %d, running for %s", r.Revision, Elapsed(Took(r, now)))
	}
	text := fmt.Sprintf("revision %d %s after %s", r.Revision,
		strings.ToLower(string(r.Outcome)), Elapsed(Took(r, now)))
	if now.Sub(r.FinishedAt.Time) >= time.Minute {
		text += ", " + Relative(r.FinishedAt.Time, now)
	}
	return text
}

// DescribeCounts counts the objects that a revision created (+), updated (~) and deleted (-).
func DescribeCounts(r v1alpha1.Revision) string {
	var counts []string
	for i, n := range []int32{r.Created, r.Updated, r.Deleted} {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%c%d", "+~-"[i], n))
		}
	}
	return cmp.Or(strings.Join(counts, " "), "none")
}

// Newest returns the number of the newest revision, or 0.
func Newest(history []v1alpha1.Revision) int64 {
	if len(history) == 0 {
		return 0
	}
	return history[0].Revision
}

// RevisionName is a revision's number, or "none".
func RevisionName(revision int64) string {
	if revision == 0 {
		return "none"
	}
	return strconv.FormatInt(revision, 10)
}

// StageRemarks is what there is to say of a stage beside its counts. when words a time.
func StageRemarks(s v1alpha1.StageStatus, when func(time.Time) string) (remarks []string) {
	if s.Suspended > 0 {
		remarks = append(remarks, fmt.Sprintf("%d suspended", s.Suspended))
	}
	if s.SoakEndsAt != nil {
		remarks = append(remarks, "soak ends "+when(s.SoakEndsAt.Time))
	}
	return remarks
}

// Elapsed never goes below zero, although the operator's clock may be ahead.
func Elapsed(d time.Duration) string {
	if d < time.Second {
		return "<1s"
	}
	return duration.HumanDuration(d)
}

// Relative words a time as seen from now.
func Relative(t, now time.Time) string {
	if t.After(now) {
		return "in " + Elapsed(t.Sub(now))
	}
	return Elapsed(now.Sub(t)) + " ago"
}

// Took is how long a revision ran, or has been running.
func Took(r v1alpha1.Revision, now time.Time) time.Duration {
	if r.FinishedAt != nil {
		now = r.FinishedAt.Time
	}
	return now.Sub(r.StartedAt.Time)
}
