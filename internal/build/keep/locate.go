package keep

import (
	"slices"

	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// place is one view of a field, with the values that stand in it.
type place struct {
	field
	view view
	// seen is the field's text in that view.
	seen string
	// spans are those of plain values, and blocks the indexes of those in PEM form.
	spans  []random.Span
	blocks []int
	// frozen means that the object stays as it is in the cluster, whatever is rendered.
	frozen bool
}

func (p place) indexes() []int {
	indexes := slices.Clone(p.blocks)
	for _, span := range p.spans {
		indexes = append(indexes, span.Index)
	}
	return indexes
}

// locate returns the places in which values stand.
func locate(values []random.Value, fields []field, frozen map[manifest.ID]bool) (places []place) {
	for _, f := range fields {
		for _, view := range viewsOf(f) {
			p := place{field: f, view: view, seen: view(f.text), frozen: frozen[f.object]}
			for i := 0; i < len(values) && p.seen != ""; i++ {
				p.find(values[i], i)
			}
			if len(p.spans)+len(p.blocks) > 0 {
				places = append(places, p)
			}
		}
	}
	return places
}

func (p *place) find(value random.Value, index int) {
	switch value.Kind {
	case random.Mixed:
	case random.PrivateKey, random.Certificate, random.CertificateKey:
		if slices.Contains(blocksLike(value.Text, p.seen), value.Text) {
			p.blocks = append(p.blocks, index)
		}
	default:
		for _, span := range random.Occurrences(p.seen, value.Text, index) {
			if p.byDesign(span) {
				p.spans = append(p.spans, span)
			}
		}
	}
}

// byDesign tells a value from a short one that a text has by accident.
func (p *place) byDesign(span random.Span) bool {
	const anywhere, asWord = 8, 4
	length := span.End - span.Start
	begins := span.Start == 0 || !random.IsAlphanumeric(p.seen[span.Start-1])
	ends := span.End == len(p.seen) || !random.IsAlphanumeric(p.seen[span.End])
	return length >= anywhere || length >= asWord && begins && ends || length == len(p.seen) && p.key() != ""
}

// oldValues returns, by index, what an old text of the field has in place of the wanted values.
func (p place) oldValues(values []random.Value, wanted func(int) bool, old string) map[int]filling {
	found := map[int]filling{}
	if p.losesPartOf(old) {
		return found
	}
	old = p.view(old)
	sure := sameShape
	if p.frozen {
		sure = wholeShape // The other places can be brought in line with this one.
	}
	for _, index := range p.blocks {
		text := values[index].Text
		ours, theirs := blocksLike(text, p.seen), blocksLike(text, old)
		if wanted(index) && len(ours) == len(theirs) {
			found[index] = filling{text: theirs[slices.Index(ours, text)], certainty: sure}
		}
	}
	spans := slices.DeleteFunc(slices.Clone(p.spans), func(s random.Span) bool { return !wanted(s.Index) })
	gaps, members := gapsOf(values, random.Outermost(spans))
	for i, whole := range fill(p.seen, gaps, old) {
		for _, span := range members[i] {
			part := whole
			switch start := gaps[i].start; {
			case len(whole.text) == gaps[i].end-start:
				part.text = whole.text[span.Start-start : span.End-start]
			case len(members[i]) > 1:
				continue
			}
			if part.certainty > found[span.Index].certainty {
				found[span.Index] = part
			}
		}
	}
	return found
}

// gapsOf makes one gap of spans that touch, as nothing marks where one ends.
func gapsOf(values []random.Value, spans []random.Span) (gaps []gap, members [][]random.Span) {
	for _, span := range spans {
		if len(gaps) == 0 || gaps[len(gaps)-1].end < span.Start {
			gaps, members = append(gaps, gap{start: span.Start}), append(members, nil)
		}
		last := len(gaps) - 1
		gaps[last].end = span.End
		gaps[last].symbols += values[span.Index].Symbols
		members[last] = append(members[last], span)
	}
	return gaps, members
}
