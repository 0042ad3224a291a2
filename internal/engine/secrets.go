package engine

import (
	"slices"
	"sync"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// maxReplaced bounds the secrets that are remembered of revisions which never succeeded.
const maxReplaced = 256

// redactor caches the set of a bundle's secrets. Writes use it concurrently.
type redactor struct {
	mu   sync.Mutex
	from redactorInputs
	set  *redact.Set
}

type redactorInputs struct {
	releases [3]*release.Release
	build    *reading
	stored   int
}

// secrets returns what must stay out of messages: the values that the last build read, those that have gone into any
// revision that may still be live, and the data of the stored releases' Secrets.
func (s *session) secrets() *redact.Set {
	record, r := s.record, &s.redactor
	from := redactorInputs{
		releases: [3]*release.Release{record.Current, record.Previous, record.Pending},
		build:    s.reader.last, stored: len(record.Secrets),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.set != nil && r.from == from {
		return r.set
	}
	r.from, r.set = from, redact.Of(record.Secrets...)
	if from.build != nil {
		r.set.Add(from.build.Secrets...)
	}
	for _, stored := range from.releases {
		r.set.AddRendered(stored.SecretValues()...)
	}
	return r.set
}

// redact blanks the bundle's secrets out of a text about an object, and all values of that object if it is a Secret.
func (s *session) redact(object *manifest.Object, text string) string {
	return s.secrets().Text(redact.Of(object.SecretValues()...).Text(text))
}

// newSecrets returns the secrets that a build has read and rendered, and that are not among known.
func newSecrets(r *reading, known []string) []string {
	for _, c := range r.Release.Components() {
		if !c.ReadsSecrets && len(c.LookedUp) == 0 {
			continue
		}
		if r.Plan == nil {
			// A chart that looks up its own Secret now finds what it has rendered, which the stored release hides.
			known = slices.Concat(known, r.Release.SecretData())
		}
		return r.Release.Holding(without(r.Secrets, known))
	}
	return nil
}

// rememberSecrets adds to a record's secrets, and reports whether any was new.
func rememberSecrets(record *store.Record, secrets []string) bool {
	added := without(secrets, record.Secrets)
	if len(added) == 0 {
		return false
	}
	if excess := len(record.Secrets) - maxReplaced; excess > 0 {
		record.Secrets = slices.Concat(stillRendered(record, record.Secrets[:excess]), record.Secrets[excess:])
	}
	record.Secrets = slices.Concat(record.Secrets, added)
	return true
}

// stillRendered returns those of some secrets that are in a stored release.
func stillRendered(record *store.Record, secrets []string) []string {
	return union(record.Current.Holding(secrets), union(record.Previous.Holding(secrets), record.Pending.Holding(secrets)))
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(some, item) })
}
