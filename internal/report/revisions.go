package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// Revision is the stored render of one revision.
type Revision struct {
	Number  int64
	Release *release.Release
	// Secrets holds the values from Secrets that the render may have.
	Secrets []string
}

// RenderedObject is an object or a hook of a stored render.
type RenderedObject struct {
	Phase, Component string
	// Events is set for a hook.
	Events []string
	Fields manifest.Fields
}

// placed is a RenderedObject before it is decoded and masked.
type placed struct {
	*manifest.Object
	phase     string
	component *release.Component
	events    []string
}

// objects lists those of one component or, with no name, of all.
func (r Revision) objects(component string) (objects []placed) {
	for phase, c := range r.Release.Components() {
		if component != "" && c.Name != component {
			continue
		}
		for _, object := range c.Objects {
			objects = append(objects, placed{object, r.Release.Phases[phase].Name, c, nil})
		}
		for _, hook := range c.Hooks {
			objects = append(objects, placed{hook.Object, r.Release.Phases[phase].Name, c, hook.Events})
		}
	}
	return objects
}

// opaque reports whether the object may hold values from Secrets of which its render has no record.
func (p placed) opaque() bool {
	c := p.component
	return c != nil && c.Values.Plain == "" && (c.ReadsSecrets || len(c.LookedUp) > 0)
}

// fields returns nil for the zero value. If opaque, all is hidden but what names the object.
func (p placed) fields(opaque bool) manifest.Fields {
	if p.Object == nil {
		return nil
	}
	fields := p.Fields()
	if !opaque {
		return fields
	}
	for key := range fields {
		if key != "apiVersion" && key != "kind" {
			fields[key] = redact.Marker
		}
	}
	fields["metadata"] = manifest.Fields{"name": p.ID.Name, "namespace": p.ID.Namespace}
	return fields
}

func maskOf(revisions ...Revision) Mask {
	m := Mask{secrets: redact.Of()}
	for _, r := range revisions {
		m.secrets.Add(r.Secrets...)
		r.Release.Conceal(m.secrets)
	}
	return m
}

// CheckComponent returns an error that lists the components, unless name is empty or some revision has it.
func CheckComponent(name string, revisions ...Revision) error {
	known := map[string]*release.Component{}
	for _, r := range revisions {
		maps.Copy(known, r.Release.ByName())
	}
	if name == "" || known[name] != nil {
		return nil
	}
	return fmt.Errorf("revision %d has no component %q; choose from %s",
		revisions[0].Number, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}

// Manifest returns the objects and hooks of one component or, with no name, of all.
func (r Revision) Manifest(component string, showSecrets bool) (objects []RenderedObject) {
	mask := maskOf(r)
	for _, p := range r.objects(component) {
		fields := p.fields(p.opaque() && !showSecrets)
		if !showSecrets {
			fields = mask.Object(fields)
		}
		objects = append(objects, RenderedObject{p.phase, p.component.Name, p.events, fields})
	}
	return objects
}

// Values returns the values that a component was given, without the chart's defaults.
func (r Revision) Values(component string, showSecrets bool) (manifest.Fields, error) {
	stored := r.Release.ByName()[component].Values
	if stored.Plain == "" {
		return nil, fmt.Errorf("revision %d has no values of component %s, as an older operator stored it",
			r.Number, component)
	}
	text := stored.Plain
	if !showSecrets && stored.Masked != "" {
		text = stored.Masked
	}
	values, err := manifest.Parse([]byte(text))
	if showSecrets || err != nil {
		return values, err
	}
	return side{Mask: maskOf(r), marker: hidden}.fields(values, nil), nil
}

// RevisionDiff is what differs between the stored renders of two revisions. Its JSON is a published format.
type RevisionDiff struct {
	Bundle string `json:"bundle"`
	From   int64  `json:"from"`
	To     int64  `json:"to"`
	// Changes has the actions create, update and prune, for objects and hooks alike.
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"`
}

// DiffOptions narrow or widen a RevisionDiff. The zero value has every component, with secrets masked.
type DiffOptions struct {
	Component   string
	ShowSecrets bool
}

// DiffRevisions compares two revisions of a bundle.
func DiffRevisions(bundle string, from, to Revision, options DiffOptions) *RevisionDiff {
	d := &RevisionDiff{Bundle: bundle, From: from.Number, To: to.Number, Changes: []Change{}}
	mask, old, next := maskOf(from, to), from.objects(options.Component), to.objects(options.Component)
	before, after := byID(old), byID(next)
	for _, p := range slices.Concat(next, old) {
		was, is := before[p.ID], after[p.ID]
		delete(before, p.ID)
		delete(after, p.ID)
		change := Change{
			Action: decide.Update, ID: p.ID, Version: p.Version, Phase: p.phase, Component: p.component.Name,
		}
		switch {
		case was.Object == nil && is.Object == nil: // It has been compared.
			continue
		case was.Object == nil:
			change.Action = decide.Create
		case is.Object == nil:
			change.Action = decide.Delete
		case was.Hash == is.Hash:
			d.Unchanged++
			continue
		}
		opaque := !options.ShowSecrets && (was.opaque() || is.opaque())
		left, right := was.fields(opaque), is.fields(opaque)
		switch {
		case options.ShowSecrets:
		case right == nil:
			left = mask.Object(left)
		default:
			left, right = mask.Pair(left, right, false)
		}
		if change.Diff = diff(left, right); opaque {
			change.Why = "hidden, as an older operator stored it with values from Secrets"
		} else if p.events != nil {
			change.Why = "hook at " + strings.Join(p.events, ", ")
		}
		d.Changes = append(d.Changes, change)
	}
	return d
}

func byID(objects []placed) map[manifest.ID]placed {
	found := make(map[manifest.ID]placed, len(objects))
	for _, p := range objects {
		found[p.ID] = p
	}
	return found
}

// RevisionDiff prints each change under its component, and then the counts.
func (p Page) RevisionDiff(d *RevisionDiff) {
	p.Full = true
	p.line(terminal.Bold, "", fmt.Sprintf("Bundle %s, from revision %d to revision %d", d.Bundle, d.From, d.To))
	var components []string
	changes := map[string][]Change{}
	for _, c := range d.Changes {
		if changes[c.Component] == nil {
			components = append(components, c.Component)
		}
		changes[c.Component] = append(changes[c.Component], c)
	}
	for _, component := range components {
		p.heading("Component " + component)
		for _, c := range changes[component] {
			p.change(c, nil)
		}
	}
	p.heading(d.Summary())
}

// Summary counts the differences in a sentence.
func (d *RevisionDiff) Summary() string {
	if len(d.Changes) == 0 {
		return "No differences in " + Count(d.Unchanged, "object") + "."
	}
	counts := map[decide.Verb]int{}
	for _, c := range d.Changes {
		counts[c.Action]++
	}
	return fmt.Sprintf("%d added, %d changed, %d removed, %d unchanged.",
		counts[decide.Create], counts[decide.Update], counts[decide.Delete], d.Unchanged)
}
