package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

// overview is the page of all fleets and bundles.
type overview struct {
	Headline, Totals string
	Tallies          []tally
	Rows             []row
	Gaps             []*notice
	// State and Search narrow the rows.
	State, Search string
	// Install is the command to offer a cluster that has nothing.
	Install string
}

// tally counts what is in one state.
type tally struct {
	Look  look
	Count int
}

// row is a bundle or a fleet.
type row struct {
	Kind, Name, Reason, Cause string
	Look                      look
	// Parts are its phases or stages.
	Parts         []part
	Revision, Age string
}

type part struct {
	Name string
	Look look
}

// mostParts is how many phases or stages a row has room for.
const mostParts = 6

func (s *server) overview(r request) page {
	o := &overview{State: r.query.Get("state"), Search: strings.TrimSpace(r.query.Get("q"))}
	for _, f := range r.fleets.objects {
		o.Rows = append(o.Rows, fleetRow(report.NewFleet(f), r))
	}
	for _, b := range r.bundles.objects {
		o.Rows = append(o.Rows, bundleRow(b, r))
	}
	slices.SortFunc(o.Rows, func(a, b row) int {
		return cmp.Or(a.Look.rank-b.Look.rank, cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Name, b.Name))
	})
	o.Tallies = talliesOf(o.Rows, func(r row) look { return r.Look })
	o.Headline, o.Totals = headline(o.Tallies, r.snapshot), totals(r.snapshot)

	if gap := r.bundles.gap("bundles"); gap != nil {
		o.Gaps = append(o.Gaps, gap)
	} else if len(o.Rows) == 0 {
		o.Install = s.Connection.command("kubectl bundle apply -f FILE")
	}
	if gap := r.fleets.gap("fleets"); gap != nil && !isAbsent(r.fleets.err) {
		o.Gaps = append(o.Gaps, gap)
	}
	search := strings.ToLower(o.Search)
	o.Rows = slices.DeleteFunc(o.Rows, func(r row) bool {
		return o.State != "" && r.Look.State != o.State ||
			!strings.Contains(strings.ToLower(r.Name+" "+r.Reason+" "+r.Cause), search)
	})
	return page{Title: o.Headline, Overview: o}
}

func talliesOf[T any](items []T, lookAt func(T) look) []tally {
	counts := map[look]int{}
	for _, item := range items {
		counts[lookAt(item)]++
	}
	var tallies []tally
	for _, l := range slices.SortedFunc(maps.Keys(counts), func(a, b look) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.State, b.State))
	}) {
		tallies = append(tallies, tally{l, counts[l]})
	}
	return tallies
}

// headline never says that all is well of what it cannot see.
func headline(tallies []tally, seen snapshot) string {
	needy := 0
	for _, t := range tallies {
		if t.Look.Tone == "bad" || t.Look.Tone == "warn" {
			needy += t.Count
		}
	}
	switch {
	case len(tallies) == 0:
		return "Fleets and bundles"
	case needy == 1:
		return "1 thing needs attention"
	case needy > 1:
		return report.Count(needy, "thing") + " need attention"
	case tallies[0].Look.Tone == "good" && seen.bundles.err == nil &&
		(seen.fleets.err == nil || isAbsent(seen.fleets.err)):
		return "Everything is ready"
	}
	return fmt.Sprint(tallies[0].Count, " ", strings.ToLower(tallies[0].Look.Word))
}

func totals(seen snapshot) string {
	var counts []string
	if n := len(seen.fleets.objects); n > 0 {
		counts = append(counts, report.Count(n, "fleet"))
	}
	if n := len(seen.bundles.objects); n > 0 {
		counts = append(counts, report.Count(n, "bundle"))
	}
	return strings.Join(counts, " and ")
}

func newRow(kind, name string, verdict report.Verdict, history []v1alpha1.Revision, r request) row {
	shown := row{
		Kind: kind, Name: name, Look: lookOf(verdict.State), Reason: reasonOf(verdict),
		Cause: withoutLogs(verdict.Message),
	}
	if len(history) > 0 {
		shown.Revision = report.RevisionName(history[0].Revision)
		shown.Age = r.age(history[0].StartedAt.Time) + " ago"
	}
	return shown
}

func bundleRow(b *v1alpha1.PlatformBundle, r request) row {
	var parts []part
	for _, phase := range b.Status.Phases {
		parts = append(parts, part{phase.Name, lookOf(phase.State)})
	}
	shown := newRow("bundle", b.Name, bundleVerdict(b), b.Status.History, r)
	shown.Parts = fewParts(parts)
	return shown
}

// fewParts keeps those around the first that is not ready, and none if all are.
func fewParts(parts []part) []part {
	first := slices.IndexFunc(parts, func(p part) bool { return p.Look.Tone != "good" })
	if first < 0 {
		return nil
	}
	start := max(0, min(first-1, len(parts)-mostParts))
	return parts[start:min(len(parts), start+mostParts)]
}

func fleetRow(f report.Fleet, r request) row {
	var parts []part
	for _, stage := range f.Status.Stages {
		parts = append(parts, part{stage.Name, lookOf(stage.State)})
	}
	shown := newRow("fleet", f.Name, fleetVerdict(f), f.Status.History, r)
	shown.Parts = fewParts(parts)
	if problems := f.Status.Problems; len(problems) > 0 && f.State != report.Pending {
		if cause := withoutLogs(problems[0].Message); !strings.Contains(shown.Cause, cause) {
			shown.Cause += "; " + report.Clusters(problems[0].Members, problems[0].Count) + ": " + cause
		}
	}
	return shown
}
