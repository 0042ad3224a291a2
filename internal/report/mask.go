package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// What stands for a value that is hidden. The two sides of a change differ, so that the diff shows the line.
const (
	hidden    = redact.Marker
	hiddenOld = "[redacted: old]"
	hiddenNew = "[redacted: new]"
)

// Mask hides the data of Secrets, and values from Secrets wherever they land.
type Mask struct {
	secrets *redact.Set
}

// NewMask takes the values that a bundle reads from Secrets, and objects, of which it heeds the Secrets.
func NewMask(given []string, objects []manifest.Fields) Mask {
	m := Mask{secrets: redact.Of(given...)}
	for _, object := range objects {
		if id := manifest.IDOf(object); id.Is(manifest.Secret) {
			m.secrets.AddSecret(id.Namespace, id.Name, manifest.DataOf(object))
		}
	}
	return m
}

// Text masks a message.
func (m Mask) Text(text string) string { return m.secrets.Text(text) }

// Object returns a masked copy of an object.
func (m Mask) Object(object manifest.Fields) manifest.Fields {
	return side{Mask: m, marker: hidden}.object(object, nil)
}

// Pair returns masked copies of the two sides of a change, of which before may be nil. If it is tainted, all text that
// only it has is hidden.
func (m Mask) Pair(before, after manifest.Fields, tainted bool) (maskedBefore, maskedAfter manifest.Fields) {
	if before == nil {
		return nil, side{Mask: m, marker: hidden, elides: true}.object(after, nil)
	}
	return side{Mask: m, marker: hiddenOld, elides: true, old: true, tainted: tainted}.object(before, after),
		side{Mask: m, marker: hiddenNew, elides: true}.object(after, before)
}

// side masks one side of a change, with an eye on the other.
type side struct {
	Mask
	// marker is for what the other side does not have.
	marker       string
	old, tainted bool
	// elides hides caBundles too:
	// they are long, and one from a CA that is yet to be made is not the one that will be used.
	elides bool
}

func (s side) object(object, other manifest.Fields) manifest.Fields {
	masked := s.fields(object, other)
	if !manifest.IDOf(object).Is(manifest.Secret) {
		return masked
	}
	for _, section := range []string{"data", "stringData"} {
		for key, value := range manifest.Map(object, section) {
			same := fmt.Sprint(value) == fmt.Sprint(manifest.Map(other, section)[key])
			manifest.Map(masked, section)[key] = s.markerFor(same)
		}
	}
	return masked
}

func (s side) markerFor(same bool) string {
	if same {
		return hidden
	}
	return s.marker
}

func (s side) fields(fields, other manifest.Fields) manifest.Fields {
	masked := make(manifest.Fields, len(fields))
	for key, value := range fields {
		name := s.Text(key)
		for _, taken := masked[name]; taken; _, taken = masked[name] {
			name += "'"
		}
		if text, isText := value.(string); isText && key == manifest.CABundle && s.elides {
			masked[name] = strings.Replace(s.markerFor(text == other[key]), "redacted", "CA bundle", 1)
		} else {
			masked[name] = s.value(value, other[key])
		}
	}
	return masked
}

func (s side) value(value, other any) any {
	switch typed := value.(type) {
	case manifest.Fields:
		fields, _ := other.(manifest.Fields)
		return s.fields(typed, fields)
	case []any:
		others, _ := other.([]any)
		masked := make([]any, len(typed))
		for i, item := range typed {
			masked[i] = s.value(item, counterpart(item, i, others))
		}
		return masked
	case string:
		return s.lines(typed, textOf(other))
	case int64:
		if text := textOf(typed); s.lines(text, textOf(other)) != text {
			return s.markerFor(value == other)
		}
	}
	return value
}

func textOf(value any) string {
	switch value.(type) {
	case string, int64:
		return fmt.Sprint(value)
	}
	return ""
}

// counterpart finds an item in the other side's list: by its name, by its text, or else by its place.
func counterpart(item any, index int, others []any) any {
	identify := func(item any) string {
		fields, _ := item.(manifest.Fields)
		return cmp.Or(manifest.Text(fields, "name"), textOf(item))
	}
	if id := identify(item); id != "" {
		if at := slices.IndexFunc(others, func(other any) bool { return identify(other) == id }); at >= 0 {
			return others[at]
		}
	}
	if index < len(others) {
		return others[index]
	}
	return nil
}

func (s side) lines(text, other string) string {
	if text == other {
		return s.Text(text)
	}
	if strings.Contains(text, "\n") && s.secrets.Has(strings.TrimSpace(text)) {
		return s.marker
	}
	shared := map[string]bool{}
	// What a secret replaces is most likely the secret as it was.
	suspect := s.tainted
	own := strings.Split(text, "\n")
	for line := range strings.SplitSeq(other, "\n") {
		shared[line] = true
		suspect = suspect || s.old && s.Text(line) != line && !slices.Contains(own, line)
	}
	for i, line := range own {
		if content := strings.TrimSpace(line); suspect && !shared[line] && len(content) >= redact.Shortest {
			indent, _, _ := strings.Cut(line, content)
			own[i] = indent + s.marker
		} else {
			own[i] = s.secrets.Replace(line, s.markerFor(shared[line]))
		}
	}
	return strings.Join(own, "\n")
}
