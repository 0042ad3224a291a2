// Package keep renders a chart so that the values which it generates at random stay as they are in the cluster.
//
// A first render shows what the chart generates, and where that stands in its objects. The same places of the live
// objects give the old values, and a second render with those makes all that is derived from them follow.
package keep

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Source returns one form of an object, or nil if it has none.
type Source func(apiVersion string, id manifest.ID) (manifest.Fields, error)

// Request is a render, and what it is to continue.
type Request struct {
	Input  render.Input
	Render func(render.Input) (*render.Output, error)
	// Identify returns the ID that a rendered object has in the cluster, as if its kind were namespaced.
	Identify func(manifest.Document) manifest.ID
	// Live reads the cluster. Stored, which may be nil, stands in where that has nothing, as for a deleted hook.
	Live, Stored Source
	// Former holds the Secrets of the same chart's last render, in which a renamed Secret or key has its old text.
	Former map[manifest.ID]manifest.Fields
	// Continues means that this is no upgrade, but takes back objects that may be running. Then all that is random is
	// kept: also certificates, and what is outside Secrets.
	Continues bool
	// Regenerate lists what is not to be kept.
	Regenerate []Target
	Now        time.Time
}

// Target is a Secret, or one key of it, that gets new values.
type Target struct {
	Secret manifest.ID
	Key    string
	// Regenerated is nil, or the render that has made them already. The cluster may not have them yet.
	Regenerated Source
}

func (t Target) covers(f field) bool {
	return f.object == t.Secret && f.key() != "" && (t.Key == "" || t.Key == f.key())
}

// Result is a render. Its Output is never nil.
type Result struct {
	*render.Output
	// Secrets holds the texts that were read from Secrets, and the short ones that were generated into some, to be kept
	// out of messages.
	Secrets []string
	// Regenerated holds the indexes of the targets in which something is generated.
	Regenerated map[int]bool
}

// job is one use of Render.
type job struct {
	Request
	Result
	// upgrades means that no install hook will run, whatever a render is told.
	upgrades bool
	// first is the log of the first render, and places are where its values stand.
	first  random.Log
	places []place
	// live has the old texts of what is kept, and renewed those of each target.
	live    *reader
	renewed []*reader
}

// Render renders a source, and a chart again if it has generated something that has an old value. A failed read is an
// error, and never leads to a new value.
func Render(request Request) (Result, error) {
	j := &job{Request: request, live: newReader(request.Live, request.Stored)}
	j.Regenerated, j.upgrades = map[int]bool{}, request.Input.Release.IsUpgrade
	for _, target := range request.Regenerate {
		j.renewed = append(j.renewed, newReader(target.Regenerated))
	}
	j.Input.Replay.Now, j.Input.Lookup = j.Now, steadyLookup(j.Input.Lookup, j.Regenerate)
	err := j.run()
	if err == nil && j.Continues {
		j, err = j.closest()
	}
	if err == nil {
		j.Secrets = append(j.Secrets, j.shortSecrets()...)
	}
	return j.Result, err
}

// shortSecrets returns the generated values in Secrets that their length would not give away as secret.
func (j *job) shortSecrets() (secrets []string) {
	isShort := func(value random.Value) bool { return redact.Short(value.Text) }
	if !slices.ContainsFunc(j.Random.Values, isShort) {
		return nil
	}
	for _, f := range j.fieldsIn(j.Output) {
		fills := func(value random.Value) bool { return value.Text == f.text }
		if f.key() != "" && redact.Short(f.text) && slices.ContainsFunc(j.Random.Values, fills) {
			secrets = append(secrets, f.text)
		}
	}
	return secrets
}

func (j *job) run() (err error) {
	if err = j.renderFirst(); err != nil {
		return err
	}
	if len(j.first.Values) > 0 {
		if err = j.keepValues(); err != nil {
			return err
		}
	}
	if j.Continues && j.varies() {
		return j.keepPods()
	}
	return nil
}

func (j *job) renderFirst() (err error) {
	j.Output, err = j.Render(j.Input)
	if isChartFault(err) && len(j.Regenerate) > 0 && j.Input.Release.IsUpgrade {
		// Some charts refuse an upgrade that does not find their Secret.
		j.Input.Release.IsUpgrade = false
		j.Output, err = j.Render(j.Input)
	}
	j.first = j.Random
	j.Input.Earlier = j.Output
	return err
}

func (j *job) fieldsIn(output *render.Output) (fields []field) {
	for _, document := range output.Documents {
		fields = append(fields, fieldsOf(j.Identify(document), document.Fields)...)
	}
	return fields
}

func (j *job) renderWith(given []random.Given) (*render.Output, error) {
	input := j.Input
	input.Replay.Given = given
	return j.Render(input)
}

func (j *job) keepValues() error {
	fields := j.fieldsIn(j.Output)
	j.places = locate(j.first.Values, fields, j.frozenObjects())
	j.live.renamed = j.formerKeys(fields)
	c := choose(j.first.Values, j.places, j.Continues)
	old, err := j.oldValues(c)
	if err != nil {
		return err
	}
	if err = j.keepEncodings(c, old); err != nil {
		return err
	}
	next := replayOf(c, old, j.Now)
	if next.changes {
		if j.Output, err = j.renderWith(next.given); err != nil {
			return err
		}
	}
	if next.incomplete {
		return j.keepLeftovers(next.given)
	}
	return nil
}

// oldValues returns the old text of each kept value, which is empty for one that is new.
func (j *job) oldValues(c choice) (map[int]string, error) {
	readers := map[int]*reader{}
	for index, kept := range c.kept {
		if kept {
			readers[index] = j.live
		}
	}
	for i, target := range j.Regenerate {
		for index := range regenerated(c.values, j.places, target.covers) {
			j.Regenerated[i] = true
			renews := c.kept[index] && !isCertificate(c.values[index]) // Only a frozen one outlives an upgrade.
			if renews && (readers[index] == j.live || target.Regenerated == nil) {
				readers[index] = j.renewed[i]
			}
		}
	}
	best := map[int]filling{}
	for _, p := range j.places {
		for _, from := range append([]*reader{j.live}, j.renewed...) {
			concerns := func(index int) bool { return readers[index] == from && c.reads(p, index) }
			if !slices.ContainsFunc(p.indexes(), concerns) {
				continue
			}
			text, err := from.text(p.field)
			if err != nil {
				return nil, err
			}
			for index, found := range p.oldValues(c.values, func(index int) bool { return c.kept[index] }, text) {
				if concerns(index) && found.certainty > best[index].certainty {
					best[index] = found
				}
			}
		}
	}
	old := map[int]string{}
	for index := range readers {
		old[index] = best[index].text
		if old[index] != "" && c.inSecret[index] {
			j.Secrets = append(j.Secrets, old[index])
		}
	}
	return old, nil
}
