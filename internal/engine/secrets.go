package engine

import (
	"sync"

	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/release"
)

// redactor caches the set of a bundle's secrets. Writes use it concurrently.
type redactor struct {
	mu   sync.Mutex
	from redactorInputs
	set  *redact.Set
}

type redactorInputs struct {
	releases [3]*release.Release
	build    *prepare.Build
	stored   int
}

// secrets returns what must stay out of messages: the values that the last build read, those that have gone into any
// revision that may still be live, and the data of the stored releases' Secrets.
func (s *session) secrets() *redact.Set {
	record, r := s.revisions, &s.redactor
	from := redactorInputs{
		releases: [3]*release.Release{record.Current, record.Previous, record.Pending},
		build:    s.builder.Last, stored: len(record.Secrets),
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
		stored.Conceal(r.set)
	}
	return r.set
}

// redactedError is an error whose text is fit for the status and the log.
type redactedError struct {
	cause error
	text  string
}

func (e redactedError) Error() string { return e.text }

func (e redactedError) Unwrap() error { return e.cause }
