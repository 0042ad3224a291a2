package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/memory"
)

var errQueuedTooLong = fault.Transientf(v1alpha1.ReasonSourceUnavailable,
	"timed out in the queue for memory, behind the large sources of other bundles; it is tried again")

// reserve is called before so many bytes are allocated.
type reserve func(size int64) error

// reservingReader reserves what is read through it.
type reservingReader struct {
	io.Reader
	reserve reserve
}

func (r reservingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, cmp.Or(r.reserve(int64(n)), err)
}

// readExpecting is io.ReadAll for a reader that should have so many bytes, and takes no more memory than that.
func readExpecting(r io.Reader, length int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// load is memory.Account.Load, with a fault for a wait that has timed out.
func (a *allowance) load(ctx context.Context, work func(*memory.Lease) (kept int64, err error)) error {
	waiting := false
	err := a.memory.Load(ctx, func(l *memory.Lease) (int64, error) {
		kept, err := work(l)
		waiting = errors.Is(l.Refusal(), memory.ErrNoRoom)
		return kept, err
	})
	if waiting && errors.Is(err, context.DeadlineExceeded) {
		return errQueuedTooLong
	}
	return err
}

// Memory returns the account that pays for the sources, and can for what is made of them.
func (s *Session) Memory() *memory.Account { return s.contents.memory }

// Narrow frees all that large sources delivered beside the artifacts, so that the next Session need not wait for
// these to be rendered. Nothing may be fetched meanwhile.
func (s *Session) Narrow(artifacts []*Artifact) {
	if !s.contents.memory.HasTurn() {
		return
	}
	var kept int64
	counted := map[*byte]bool{}
	for _, artifact := range artifacts {
		for _, file := range artifact.Files {
			if len(file.Data) > 0 && !counted[&file.Data[0]] {
				counted[&file.Data[0]], kept = true, kept+int64(cap(file.Data))
			}
		}
	}
	s.contents.seen.clear()
	s.indexes.seen.clear()
	s.contents.room.Store(maxSessionBytes - kept)
	s.contents.memory.Keep(kept)
}

// Close gives the Session's memory to those that wait for it.
func (s *Session) Close() {
	s.contents.seen.clear()
	s.indexes.seen.clear()
	s.contents.memory.Keep(0)
}
