package view

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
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
		{title: "Migrations", style: terminal.Cyan, items: report.DescribeMigrations(status.Migrations)},
	}
	drift := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted)
	if drift != nil && drift.Status == metav1.ConditionTrue {
		notes = append(notes,
			note{title: "Drift", style: terminal.Yellow, items: []string{drift.Reason + ": " + drift.Message}})
	}
	if plan := report.PlanToApprove(b.PlatformBundle); plan != nil {
		notes = append(notes, note{title: "Plan", style: terminal.Yellow, items: report.DescribePlan(plan)})
	}
	if verdict.State == report.Stalled {
		notes = append(notes, note{title: causeTitle, style: terminal.Red, items: report.CausesOf(verdict.Message)})
	}
	steps := report.NextSteps(b.PlatformBundle, verdict)
	return append(notes, note{title: "What to do", style: terminal.Bold, items: stepItems(steps)})
}

// stepItems makes each command an item of its own, to be copied.
func stepItems(steps []report.Step) (items []string) {
	for _, step := range steps {
		if step.Advice != "" {
			items = append(items, step.Advice)
		}
		if step.Command != "" {
			items = append(items, "  "+step.Command)
		}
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
