package view

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report/terminal"
)

const causeTitle = "Cause"

// note is a titled list of what there is to say beside the phases.
type note struct {
	title string
	style terminal.Style
	items []string
	// routine notes are the first to go in a short window.
	routine bool
}

// notesOf puts what needs a person last, nearest to the prompt. when words a time.
func notesOf(b Bundle, when func(time.Time) string) []note {
	status, verdict := b.Status, b.Verdict()
	notes := []note{
		{title: "Fleet", style: terminal.Bold, items: describeOwner(b.PlatformBundle)},
		{title: "Certificates", style: terminal.Bold, items: describeCertificates(status, when), routine: true},
		{title: "Warnings", style: terminal.Yellow, items: status.Warnings, routine: true},
		{title: "Migrations", style: terminal.Cyan, items: describeMigrations(status.Migrations)},
	}
	drift := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted)
	if drift != nil && drift.Status == metav1.ConditionTrue {
		notes = append(notes,
			note{title: "Drift", style: terminal.Yellow, items: []string{drift.Reason + ": " + drift.Message}})
	}
	if plan := planToApprove(b.PlatformBundle); plan != nil {
		notes = append(notes, note{title: "Plan", style: terminal.Yellow, items: DescribePlan(plan)})
	}
	if verdict.State == Stalled {
		notes = append(notes, note{title: causeTitle, style: terminal.Red, items: causesOf(verdict.Message)})
	}
	return append(notes, note{title: "What to do", style: terminal.Bold, items: remedyOf(b)})
}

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

func describeMigrations(migrations []v1alpha1.MigrationStatus) (items []string) {
	for _, m := range migrations {
		items = append(items, fmt.Sprintf("%s: %s, %d of about %d objects", m.CRD, m.Stage, m.Done, m.Total))
	}
	return items
}

func describeCertificates(status v1alpha1.PlatformBundleStatus, when func(time.Time) string) (items []string) {
	dates := func(expiry, renewal *metav1.Time) string {
		switch {
		case expiry == nil:
			return "not issued yet"
		case renewal == nil:
			return "expiry " + when(expiry.Time)
		}
		return "renewal " + when(renewal.Time) + ", expiry " + when(expiry.Time)
	}
	if ca := status.Authority; ca != nil {
		item := fmt.Sprintf("the CA is %s: %s", ca.Stage, dates(&ca.ExpiresAt, ca.RenewsAt))
		if ca.WaitingFor != "" {
			item += "; the next stage waits for " + ca.WaitingFor
		}
		items = append(items, item)
	}
	for _, certificate := range status.Certificates {
		items = append(items, certificate.Name+": "+dates(certificate.ExpiresAt, certificate.RenewsAt))
	}
	return items
}
