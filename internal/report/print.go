package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/report/terminal"
)

type look struct {
	action decide.Verb
	sign   string
	color  terminal.Style
}

// looks is in the order of the summary.
var looks = []look{
	{decide.Create, "+", terminal.Green}, {decide.Update, "~", terminal.Yellow}, {decide.Recreate, "!", terminal.Red},
	{decide.Adopt, ">", terminal.Cyan}, {decide.Delete, "-", terminal.Red}, {decide.Keep, "=", terminal.Plain},
}

// Report prints a plan. It starts with what is deleted and what restarts, and ends with the faults and the counts.
func (p Page) Report(r *Report) {
	p.line(terminal.Bold, "", "Plan for bundle "+r.Bundle)
	p.reportBody(r)
}

func (p Page) reportBody(r *Report) {
	for _, remark := range r.Consequences() {
		p.line(remark.Style, "  ", remark.Text)
	}
	for _, v := range r.Versions {
		p.line(terminal.Plain, "  ",
			fmt.Sprintf("%s: %s -> %s", v.Component, cmp.Or(v.From, "none"), cmp.Or(v.To, "none")))
	}
	printed := repeats{}
	for _, phase := range r.Phases {
		p.phase(r, phase, "Phase "+phase, printed)
	}
	p.phase(r, "", "After the last phase", printed)

	if len(r.Paused) > 0 {
		p.heading("Once unpaused")
	}
	for _, c := range r.Paused {
		p.change(c, printed)
	}

	for _, l := range r.Lists() {
		p.list(l.Title, l.Style, l.Items)
	}
	p.Findings(r.Findings)
	p.heading(r.Summary())
	if r.AwaitingApproval && len(r.Faults) == 0 {
		_, hex, _ := strings.Cut(r.Digest, ":")
		p.line(terminal.Plain, "", "This plan waits for approval. Its digest, and the command that approves it:")
		p.row(terminal.Plain, "  "+r.Digest)
		p.row(terminal.Plain, fmt.Sprintf("  kubectl bundle approve %s %.12s", r.Bundle, hex))
	}
}

// List is a titled part of a plan. It may have no items.
type List struct {
	Title string
	Style terminal.Style
	Items []string
}

// Lists is what a plan does beside changing objects.
func (r *Report) Lists() []List {
	var migrations, deferred []string
	for _, m := range r.Migrations {
		migrations = append(migrations, describeMigration(m))
	}
	for _, name := range r.Deferred {
		deferred = append(deferred, "Component "+name+
			" reads what an earlier phase makes. It is rendered when its phase starts, and may differ then.")
	}
	return []List{
		{"Values that are regenerated", terminal.Yellow, r.Regenerated},
		{"Workloads that restart", terminal.Plain, r.names(func(c Change) bool { return c.Restarts })},
		{"CRD migrations", terminal.Plain, migrations},
		{"Helm releases that are taken over", terminal.Plain, r.HelmReleases},
		{"Notes", terminal.Plain, slices.Concat(r.Notes, deferred)},
	}
}

func (p Page) phase(r *Report, name, title string, printed repeats) {
	changes := slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return c.Phase != name })
	hooks := slices.DeleteFunc(slices.Clone(r.Hooks), func(h Hook) bool { return h.Phase != name })
	if len(changes)+len(hooks) == 0 {
		return
	}
	p.heading(title)
	printHooks := func(stage string) {
		for _, h := range hooks {
			if strings.HasPrefix(h.Event, stage) {
				p.line(terminal.Cyan, "  * hook     ", fmt.Sprintf("%s (%s of %s)", h.ID, h.Event, h.Component))
			}
		}
	}
	printHooks("pre-")
	relabelled := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.onlyChangesOwner })
	grouped := len(relabelled) > 1 && !p.Full
	if grouped {
		p.line(terminal.Cyan, "  > adopt    ", Count(len(relabelled), "object")+" that only gain the bundle's label")
	}
	for _, c := range changes {
		if !grouped || !c.onlyChangesOwner {
			p.change(c, printed)
		}
	}
	printHooks("post-")
}

func (p Page) change(c Change, printed repeats) {
	l := looks[slices.IndexFunc(looks, func(l look) bool { return l.action == c.Action })]
	text := c.String()
	if c.Why != "" {
		text += " (" + c.Why + ")"
	}
	p.line(l.color, fmt.Sprintf("  %s %-9s", l.sign, c.Action), text)
	if p.Full {
		p.diff(c.Diff)
		return
	}
	rest, repeated := printed.without(c.Diff)
	if len(repeated) > 0 {
		p.line(terminal.Faint, "    ", strings.Join(repeated, ", ")+": as above")
	}
	p.diff(rest)
}

func describeMigration(m engine.Migration) string {
	var steps []string
	if objects := "its objects, which cannot be counted,"; len(m.From) > 0 {
		if m.Objects != nil {
			objects = Count(int(*m.Objects), "object")
		}
		steps = append(steps, fmt.Sprintf("moves %s from %s to %s", objects, strings.Join(m.From, ", "), m.To))
	}
	if len(m.Dropped) > 0 {
		steps = append(steps, "drops version "+strings.Join(m.Dropped, ", "))
	}
	return m.CRD + ": " + strings.Join(steps, ", and ")
}

// Summary counts the changes in a sentence.
func (r *Report) Summary() string {
	if len(r.Faults) > 0 {
		return Count(len(r.Faults), "fault") + " would keep the bundle from being rolled out."
	}
	var counts []string
	for _, l := range looks {
		n := len(slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return c.Action != l.action }))
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", n, l.action))
		}
	}
	if len(r.Hooks) > 0 {
		counts = append(counts, Count(len(r.Hooks), "hook")+" to run")
	}
	if !r.Changed {
		return "No changes to " + Count(r.Unchanged, "object") + "."
	}
	return strings.Join(append(counts, fmt.Sprintf("%d unchanged.", r.Unchanged)), ", ")
}
