package keep

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// varies reports whether a chart can give other output for the same values.
func (j *job) varies() bool {
	return len(j.first.Values) > 0 || j.first.UsedClock || j.mentions(".Release.Revision")
}

// mentions reports whether the source is a chart with a text in one of its files.
func (j *job) mentions(text string) bool {
	has := func(file source.File) bool { return bytes.Contains(file.Data, []byte(text)) }
	return j.IsChart && slices.ContainsFunc(j.Input.Files, has)
}

// keepPods gives pods their live annotations where those depend on chance, the time or the release's revision. Where
// the pods' configuration changes, they are left to restart.
func (j *job) keepPods() error {
	fields := j.fieldsIn(j.Output)
	annotations, err := j.changing(fields, field.restartsPods)
	if err != nil || !slices.ContainsFunc(annotations, func(f field) bool { return j.live.read.of(f) != "" }) {
		return err
	}
	configuration, err := j.changing(fields, isConfiguration)
	if err != nil {
		return err
	}
	later := j.Input
	later.Replay = random.Replay{Now: j.Now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)}
	later.Release.Revision++
	output, err := j.Render(later)
	if isChartFault(err) {
		return nil // The chart does not render at that time or revision, which is none of this render's faults.
	} else if err != nil {
		return err
	}
	other := textsOf(j.fieldsIn(output))
	if slices.ContainsFunc(configuration, func(f field) bool { return other.of(f) == f.text || j.isFollowed(f) }) {
		return nil
	}
	for _, f := range annotations {
		if old := j.live.read.of(f); old != "" && other.of(f) != f.text {
			f.set(old)
		}
	}
	return nil
}

func isConfiguration(f field) bool {
	return f.key() != "" || f.object.Is(manifest.ConfigMap) && strings.HasPrefix(f.path, keyPrefix)
}

// isFollowed reports whether what is random in a field has been kept, so that a difference is a real change. In any
// other field it is taken for a timestamp.
func (j *job) isFollowed(f field) bool {
	same := func(p place) bool { return p.object == f.object && p.path == f.path }
	return f.key() != "" || slices.ContainsFunc(j.places, same)
}

// changing returns the fields of some sort that have another text in the cluster, or none.
func (j *job) changing(fields []field, ofSort func(field) bool) (changing []field, err error) {
	for _, f := range fields {
		if !ofSort(f) {
			continue
		}
		old, err := j.live.text(f)
		if err != nil {
			return nil, err
		}
		if old != f.text {
			changing = append(changing, f)
		}
	}
	return changing, nil
}
