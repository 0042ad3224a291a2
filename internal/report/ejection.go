package report

import "github.com/platformbundle/operator/internal/report/terminal"

// Ejection prints what giving a bundle or a component to Helm does.
func (p Page) Ejection(title string, releases, notes []string) {
	p.line(terminal.Bold, "", title)
	p.list("Helm releases", terminal.Plain, releases)
	p.list("From now on", terminal.Yellow, notes)
}
