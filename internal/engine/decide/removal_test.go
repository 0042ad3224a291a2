package decide_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestRemoval(t *testing.T) {
	claim, namespace := manifest.NewID(manifest.VolumeClaim, "ns", "a"), manifest.NewID(manifest.Namespace, "", "ns")
	type leaving = decide.Leaving
	// leftBy makes it an object that only the adopted release ns/old had, and that is now marked as a release's.
	leftBy := func(l *leaving, release string) {
		l.Recorded.UID, l.Recorded.HelmRelease = "", "ns/old"
		l.Live = &live.Object{UID: "helms", HelmRelease: release}
	}
	for name, c := range map[string]struct {
		id     manifest.ID
		change func(*leaving)
		want   decide.Verb
	}{
		"ours":                    {secretID, func(*leaving) {}, decide.Delete},
		"not seen yet":            {secretID, func(l *leaving) { l.Read, l.Live = false, nil }, decide.NeedLive},
		"gone":                    {secretID, func(l *leaving) { l.Live = nil }, decide.None},
		"going":                   {secretID, func(l *leaving) { l.Live.Deleting = true }, decide.Wait},
		"without its label":       {secretID, func(l *leaving) { l.Live.Bundle = "" }, decide.Delete},
		"another of the name":     {secretID, func(l *leaving) { l.Live = &live.Object{UID: "other"} }, decide.Keep},
		"now another bundle's":    {secretID, func(l *leaving) { l.Live.Bundle, l.HeldElsewhere = "c", true }, decide.Keep},
		"marked keep":             {secretID, func(l *leaving) { l.Live.Keep, l.Purge = true, true }, decide.Keep},
		"paused":                  {secretID, func(l *leaving) { l.Live.Paused = true }, decide.Keep},
		"paused, in an uninstall": {secretID, func(l *leaving) { l.Live.Paused, l.Uninstall = true, true }, decide.Delete},
		"a hook now":              {secretID, func(l *leaving) { l.IsHook = true }, decide.Keep},
		"orphaned":                {secretID, func(l *leaving) { l.Orphaned = true }, decide.Keep},
		"in rebuilt state":        {secretID, func(l *leaving) { l.Unproven, l.Read = true, false }, decide.Keep},
		"a mesh's CA":             {secretID, func(l *leaving) { l.Recorded.Protected = true }, decide.Keep},
		"data":                    {claim, func(l *leaving) { l.Uninstall = true }, decide.Keep},
		"our Namespace":           {namespace, func(*leaving) {}, decide.Keep},
		"data, in a purge":        {claim, func(l *leaving) { l.Uninstall, l.Purge = true, true }, decide.Delete},
		"another's Namespace":     {namespace, func(l *leaving) { l.Live, l.Purge = &live.Object{}, true }, decide.None},
		"only Helm's":             {secretID, func(l *leaving) { leftBy(l, "ns/old") }, decide.Delete},
		"now another release's":   {secretID, func(l *leaving) { leftBy(l, "ns/other") }, decide.Keep},
		"Helm's, and claimed":     {secretID, func(l *leaving) { leftBy(l, "ns/old"); l.HeldElsewhere = true }, decide.Keep},
		"Helm's, in an uninstall": {secretID, func(l *leaving) { leftBy(l, "ns/old"); l.Uninstall = true }, decide.Keep},
		"Helm's data, in a purge": {claim, func(l *leaving) { leftBy(l, "ns/old"); l.Uninstall, l.Purge = true, true }, decide.Keep},
		"Helm's Namespace":        {namespace, func(l *leaving) { leftBy(l, "ns/old") }, decide.Keep},
		"a Namespace with our labels": {namespace, func(l *leaving) {
			l.Live = &live.Object{Fingerprints: map[string]string{live.GuestManager("b"): "set"}}
		}, decide.Update},
	} {
		o := applied(c.id)
		l := &leaving{Bundle: "b", Recorded: o.Recorded, Read: true, Live: o.Live}
		c.change(l)
		NewWithT(t).Expect(decide.Removal(l).Verb).To(Equal(c.want), name)
	}
}

func TestChangesSecretValue(t *testing.T) {
	data := func(values manifest.Fields) manifest.Fields {
		return manifest.Fields{"apiVersion": "v1", "kind": "Secret", "data": values}
	}
	before := data(manifest.Fields{"a": "b25l"})
	for name, c := range map[string]struct {
		after manifest.Fields
		want  bool
	}{
		"the same":      {manifest.Fields{"a": "b25l"}, false},
		"a further key": {manifest.Fields{"a": "b25l", "b": "b25l"}, false},
		"another value": {manifest.Fields{"a": "dHdv"}, true},
		"a lost key":    {manifest.Fields{}, true},
	} {
		change := decide.Change{ID: secretID, Before: before, After: data(c.after)}
		NewWithT(t).Expect(change.ChangesSecretValue()).To(Equal(c.want), name)
	}
}
