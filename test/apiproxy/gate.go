package apiproxy

import (
	"context"
	"sync"
)

// CutAfter lets exactly n more writes reach the server, and then cuts the client off as a crash would: the answer to
// the nth write is withheld, watches end before they can show its effect, and every later request is refused. The
// channel is closed once the server has answered every write that was let through. With n = 0 the cut is immediate.
func (p *Proxy) CutAfter(n int) <-chan struct{} {
	g := &p.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	done := make(chan struct{})
	g.cut = &cut{remaining: max(n, 0), done: done}
	if n <= 0 {
		g.endReads()
		g.announceCut()
	}
	return done
}

// Restore lifts a cut, whether or not it has happened, and ends an outage or a freeze. A withheld answer is never
// delivered.
func (p *Proxy) Restore() {
	p.frost.thaw()
	g := &p.gate
	g.mu.Lock()
	cutOff := g.cut.happened()
	g.mu.Unlock()
	if cutOff {
		p.server.CloseClientConnections()
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	g.cut, g.down = nil, false
}

// SetDown starts or ends an outage. Starting one drops every connection, and requests are refused while it lasts.
func (p *Proxy) SetDown(down bool) {
	p.gate.mu.Lock()
	p.gate.down = down
	p.gate.mu.Unlock()
	if down {
		p.frost.thaw()
		p.server.CloseClientConnections()
	}
}

// gate decides which requests reach the server.
type gate struct {
	mu      sync.Mutex
	down    bool
	cut     *cut
	writing int // writes that the server has yet to answer

	// reads is shared by the reads under way, and ends at a cut.
	reads       context.Context
	cancelReads context.CancelFunc
}

type cut struct {
	remaining int
	done      chan struct{} // nil once closed
}

func (c *cut) happened() bool { return c != nil && c.remaining == 0 }

// admitRead returns the context within which a read may go on.
func (g *gate) admitRead() (lifetime context.Context, admitted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.down || g.cut.happened() {
		return nil, false
	}
	if g.reads == nil {
		g.reads, g.cancelReads = context.WithCancel(context.Background())
	}
	return g.reads, true
}

// admitWrite also reports whether the write is the last before a cut. An admitted write must call finishWrite.
func (g *gate) admitWrite() (admitted, last bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.down || g.cut.happened() {
		return false, false
	}
	g.writing++
	if g.cut != nil {
		g.cut.remaining--
	}
	if g.cut.happened() {
		g.endReads()
	}
	return true, g.cut.happened()
}

func (g *gate) finishWrite() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.writing--
	g.announceCut()
}

func (g *gate) endReads() {
	if g.reads != nil {
		g.cancelReads()
		g.reads = nil
	}
}

func (g *gate) announceCut() {
	if g.cut.happened() && g.writing == 0 && g.cut.done != nil {
		close(g.cut.done)
		g.cut.done = nil
	}
}
