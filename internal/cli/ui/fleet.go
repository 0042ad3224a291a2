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

// roomyStage is the most clusters that a stage may have for all their cells to be large.
const roomyStage = 24

type fleetPage struct {
	Heading  heading
	Problems []problem
	Stages   []stage
	// Gap says why the stages have no cells.
	Gap          *notice
	Notes        []list
	Certificates []certificate
	History      []revision
}

// problem is one cause, with the clusters that have it.
type problem struct {
	v1alpha1.FleetProblem
	Look            look
	Count, Clusters string
}

type stage struct {
	v1alpha1.StageStatus
	Look    look
	Remarks []string
	Tallies []tally
	// Cells are large, and Chips are for the clusters of a crowded stage of which there is nothing to say.
	Cells, Chips []cell
}

type cell struct {
	v1alpha1.PlatformFleetMemberStatus
	Name, Facts string
	Look        look
}

func (s *server) fleet(r request) page {
	object := r.fleets.objects[r.name]
	if object == nil {
		return missing(r.fleets, "fleet", r.name)
	}
	f := report.NewFleet(object)
	p := &fleetPage{
		Heading: newHeading("fleet", fleetVerdict(f), f.Status.History, r), Stages: stagesOf(f, r),
		Gap: r.members.gap("members"), History: revisionsOf(f.Status.History, r),
		Certificates: certificatesOf(f.Status.Authority, nil, r),
	}
	if f.State == report.Pending {
		f.Next = []report.Step{silenceStep("fleet/" + f.Name)}
	}
	p.Heading.Steps = s.Connection.steps(f.Next)
	for _, found := range f.Status.Problems {
		p.Problems = append(p.Problems, problem{
			FleetProblem: found, Look: problemLook(found, p.Stages), Count: report.Count(int(found.Count), "cluster"),
			Clusters: report.Clusters(found.Members, found.Count),
		})
	}
	var removal []string
	if gone := f.Status.Removal; gone != nil {
		removal = []string{"the bundle in " + report.Clusters(gone.Members, gone.Count)}
	}
	p.Notes = filled([]list{{"To be deleted", "warn", removal}, {"Warnings", "warn", f.Status.Warnings}})
	return page{Title: "fleet/" + f.Name + " · " + p.Heading.Look.Word, Fleet: p}
}

// problemLook is that of the first cluster that has the problem.
func problemLook(found v1alpha1.FleetProblem, stages []stage) look {
	for _, s := range stages {
		if i := slices.IndexFunc(s.Cells, func(c cell) bool { return slices.Contains(found.Members, c.Name) }); i >= 0 {
			return s.Cells[i].Look
		}
	}
	return lookOf("Problem")
}

// stagesOf ends with a row without a name, if there are clusters in none of the stages.
func stagesOf(f report.Fleet, r request) (stages []stage) {
	cells := map[string][]cell{}
	for _, m := range r.members.objects {
		if m.Spec.Fleet == f.Name {
			cells[m.Status.Stage] = append(cells[m.Status.Stage], newCell(m, r))
		}
	}
	for _, status := range f.Status.Stages {
		shown := newStage(cells[status.Name])
		shown.StageStatus, shown.Look, shown.Remarks = status, lookOf(status.State), report.StageRemarks(status, r.when)
		stages = append(stages, shown)
		delete(cells, status.Name)
	}
	if len(cells) > 0 {
		stages = append(stages, newStage(slices.Concat(slices.Collect(maps.Values(cells))...)))
	}
	return stages
}

func newStage(cells []cell) (s stage) {
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Or(a.Look.rank-b.Look.rank, cmp.Compare(a.Name, b.Name)) })
	for _, c := range cells {
		if len(cells) > roomyStage && (c.Message == "" || c.State == v1alpha1.MemberReady) {
			s.Chips = append(s.Chips, c)
		} else {
			s.Cells = append(s.Cells, c)
		}
	}
	s.Tallies = talliesOf(cells, func(c cell) look { return c.Look })
	return s
}

func newCell(m *v1alpha1.PlatformFleetMember, r request) cell {
	c := cell{PlatformFleetMemberStatus: m.Status, Name: m.Spec.Cluster, Look: lookOf(m.Status.State)}
	var facts []string
	if c.Revision > 0 {
		facts = append(facts, fmt.Sprint("rev ", c.Revision))
	}
	if c.PendingRevision > 0 {
		facts = append(facts, fmt.Sprint("getting rev ", c.PendingRevision))
	}
	if c.Since != nil && c.State == v1alpha1.MemberUnreachable {
		facts = append(facts, "last contact "+r.age(c.Since.Time)+" ago")
	} else if c.Since != nil {
		facts = append(facts, "for "+r.age(c.Since.Time))
	}
	c.Facts = strings.Join(facts, " · ")
	return c
}
