package ui

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

// heading is the top of a bundle's or a fleet's page: what it waits for, and what to do.
type heading struct {
	Kind, Name, Reason, Revision string
	Look                         look
	// Question is the title of the causes.
	Question string
	Causes   []string
	Steps    []report.Step
}

var questions = map[report.State]string{
	report.Stalled: "Cause", drifted: "Cause",
	report.Progressing: "Waiting for", report.AwaitingApproval: "Waiting for",
}

func newHeading(kind string, verdict report.Verdict, history []v1alpha1.Revision, r request) heading {
	return heading{
		Kind: kind, Name: r.name, Look: lookOf(verdict.State), Reason: reasonOf(verdict),
		Revision: report.DescribeRevision(history, r.now), Question: cmp.Or(questions[verdict.State], "Status"),
		Causes: report.CausesOf(verdict.Message),
	}
}

// revision is a line of the history.
type revision struct {
	v1alpha1.Revision
	Look                look
	Started             moment
	Took, Counts, Short string
	Changed             []string
	// Against is the revision that it can be compared with, or 0.
	Against int64
}

// moment is a time in words, and exactly.
type moment struct{ Words, Exact string }

func (r request) moment(t *metav1.Time) moment {
	if t == nil {
		return moment{}
	}
	return moment{r.when(t.Time), t.UTC().Format(time.RFC3339)}
}

func revisionsOf(history []v1alpha1.Revision, r request) (revisions []revision) {
	for _, entry := range history {
		shown := revision{
			Revision: entry, Look: lookOf(entry.Outcome), Started: r.moment(&entry.StartedAt),
			Took: report.Elapsed(report.Took(entry, r.now)), Counts: report.DescribeCounts(entry),
			Short: report.ShortDigest(entry.Digest),
		}
		versioned := map[string]bool{}
		for _, v := range entry.Versions {
			shown.Changed, versioned[v.Component] = append(shown.Changed, report.DescribeVersion(v)), true
		}
		for _, component := range entry.Components {
			if !versioned[component] {
				shown.Changed = append(shown.Changed, component)
			}
		}
		revisions = append(revisions, shown)
	}
	return revisions
}

// certificate is a CA, or a certificate that it signs.
type certificate struct {
	Name, Remark    string
	Look            look
	Renews, Expires moment
}

func certificatesOf(ca *v1alpha1.AuthorityStatus, issued []v1alpha1.CertificateStatus, r request) (all []certificate) {
	add := func(name, remark string, renews, expires *metav1.Time) {
		state := "Valid"
		if expires == nil {
			state, remark = "Pending", "not issued yet"
		} else if expires.Time.Before(r.now) {
			state = "Expired"
		}
		all = append(all, certificate{name, remark, lookOf(state), r.moment(renews), r.moment(expires)})
	}
	if ca != nil {
		remark := string(ca.Stage)
		if ca.WaitingFor != "" {
			remark += "; the next stage waits for " + ca.WaitingFor
		}
		add("The CA", remark, ca.RenewsAt, &ca.ExpiresAt)
	}
	for _, c := range issued {
		add(c.Name, "", c.RenewsAt, c.ExpiresAt)
	}
	return all
}
