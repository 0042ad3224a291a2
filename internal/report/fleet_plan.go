package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// FleetPlan is a masked preview of a fleet in some of its members. Its JSON is a published format.
type FleetPlan struct {
	Fleet string `json:"fleet"`
	// Members is how many clusters the fleet selects.
	Members int `json:"members"`
	// Changed means that a member that was planned has something to do.
	Changed bool `json:"changed"`
	// Groups holds each different plan once.
	Groups []PlanGroup `json:"groups"`
	// Unplanned are the members that were tried in vain.
	Unplanned []UnplannedMember `json:"unplanned,omitempty"`
	Findings
}

// Member is a cluster of a fleet.
type Member struct {
	Name  string `json:"name"`
	Stage string `json:"stage,omitempty"`
	// Overrides are the indexes of those that apply to it.
	Overrides []int `json:"overrides,omitempty"`
}

// PlanGroup is a plan, with the members that have it.
type PlanGroup struct {
	Members []Member `json:"members"`
	Plan    *Report  `json:"plan"`

	// likeness is the plan apart from the digest, which covers objects that do not change too.
	likeness string
}

// UnplannedMember is a member for which no plan could be made.
type UnplannedMember struct {
	Member
	Fault
}

// Add puts a member in the group that has its plan.
func (f *FleetPlan) Add(member Member, plan *Report) {
	f.Changed = f.Changed || plan.Changed
	compared := *plan
	if !plan.AwaitingApproval {
		compared.Digest = ""
	}
	data, _ := json.Marshal(compared) // It holds only text and numbers.
	likeness := string(data)
	i := slices.IndexFunc(f.Groups, func(g PlanGroup) bool { return g.likeness == likeness })
	if i < 0 {
		i, f.Groups = len(f.Groups), append(f.Groups, PlanGroup{Plan: plan, likeness: likeness})
	}
	f.Groups[i].Members = append(f.Groups[i].Members, member)
	if f.Groups[i].Plan.Digest != plan.Digest {
		f.Groups[i].Plan.Digest = ""
	}
}

// HasFaults reports whether the fleet would stall, or fail in a member that was planned.
func (f *FleetPlan) HasFaults() bool {
	return len(f.Faults) > 0 || slices.ContainsFunc(f.Groups, func(g PlanGroup) bool { return len(g.Plan.Faults) > 0 })
}

func (m Member) String() string {
	var traits []string
	if m.Stage != "" {
		traits = append(traits, "stage "+m.Stage)
	}
	for _, i := range m.Overrides {
		traits = append(traits, fmt.Sprintf("overrides[%d]", i))
	}
	if traits == nil {
		return m.Name
	}
	return m.Name + " (" + strings.Join(traits, ", ") + ")"
}

// FleetPlan prints each different plan under the members that have it, and then those that could not be planned.
func (p Page) FleetPlan(f *FleetPlan) {
	const namesShown = 10
	p.line(terminal.Bold, "", "Plan for fleet "+f.Fleet)
	planned, changing, failing := 0, 0, 0
	for _, group := range f.Groups {
		names := make([]string, len(group.Members))
		for i, member := range group.Members {
			names[i] = member.String()
		}
		p.heading("== " + Count(len(names), "cluster") + ": " + fault.Few(names, namesShown, ", "))
		if group.Plan.SpecOnly {
			p.specChange(group.Plan)
		} else {
			p.reportBody(group.Plan)
		}
		planned += len(names)
		if len(group.Plan.Faults) > 0 {
			failing += len(names)
		} else if group.Plan.Changed {
			changing += len(names)
		}
	}
	p.list("Not planned", terminal.Red, describeUnplanned(f.Unplanned))
	p.Findings(f.Findings)
	if len(f.Faults) > 0 {
		p.heading(Count(len(f.Faults), "fault") + " would keep the fleet from being rolled out.")
		return
	}
	p.heading(fmt.Sprintf("Planned %d of %s: %d would change, %d would fail.",
		planned, Count(f.Members, "cluster"), changing, failing))
	if planned+len(f.Unplanned) < f.Members {
		p.line(terminal.Plain, "", "--member NAME and --all-members plan others.")
	}
}

// specChange makes no promise about objects.
func (p Page) specChange(r *Report) {
	for _, c := range r.Changes {
		p.change(c, repeats{})
	}
	if len(r.Changes) == 0 {
		p.line(terminal.Plain, "  ", "The bundle does not change.")
	}
	p.list("Notes", terminal.Plain, r.Notes)
	p.Findings(r.Findings)
}

// describeUnplanned gives each cause once.
func describeUnplanned(members []UnplannedMember) (items []string) {
	var causes []Fault
	names := map[Fault][]string{}
	for _, m := range members {
		if names[m.Fault] == nil {
			causes = append(causes, m.Fault)
		}
		names[m.Fault] = append(names[m.Fault], m.String())
	}
	for _, cause := range causes {
		items = append(items, fmt.Sprintf("%s: %s: %s", fault.Few(names[cause], 5, ", "), cause.Reason, cause.Message))
	}
	return items
}
