// Package member keeps the hub's connection to one cluster of a fleet. All waiting happens in the background, so that
// a caller learns of a dead member from a value, and is never held up by one.
package member

import (
	"context"
	"errors"
	"math"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/fleet/inventory"
)

// Options are the administrator's choices.
type Options struct {
	// AllowLoopback permits members on the hub's own host.
	AllowLoopback bool
	UserAgent     string
}

// Connection is safe for concurrent use.
type Connection struct {
	options Options
	changed func()
	client  client.Client
	// reader serves the probes and the watch.
	reader rest.Interface
	link   atomic.Pointer[link]

	mu     sync.Mutex
	access *inventory.Access
	view   View
	// interrupt ends the attempt under way, or the pause after it.
	interrupt context.CancelFunc
}

// Connect returns at once, and stays connected until ctx ends. It calls changed, with no lock held, whenever the View
// changes.
func Connect(ctx context.Context, access *inventory.Access, options Options, changed func()) *Connection {
	c := &Connection{options: options, changed: changed, access: access, interrupt: func() {}}
	c.link.Store(newLink(access, options))
	current := roundTripper(func(r *http.Request) (*http.Response, error) { return c.link.Load().RoundTrip(r) })
	c.client, c.reader = newClients(configFor(current, options))
	go c.run(ctx)
	return c
}

// Update changes the way to the member. A new token leaves the watch as it is, other credentials keep the View until a
// fresh list replaces it, and a new server or CA starts again from Connecting.
func (c *Connection) Update(access *inventory.Access) {
	if c.switchTo(access) {
		c.changed()
	}
}

func (c *Connection) switchTo(access *inventory.Access) (viewChanged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.access
	if access == before {
		return false
	}
	c.access = access
	moved := access.Endpoint() != before.Endpoint()
	if moved || access.Login() != before.Login() {
		c.interrupt()
		c.link.Swap(newLink(access, c.options)).connections.CloseAll()
	} else if token := access.Config().BearerToken; *c.link.Load().token.Swap(&token) != token && c.view.State != Live {
		c.interrupt()
	}
	if moved {
		c.view = View{}
	}
	return moved
}

// View makes no request.
func (c *Connection) View() View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.view
}

// Client reads from the member itself, and writes with strict field validation as the operator's field manager. Each
// request has a deadline, and fails at once when the member is found unreachable. Describe words its errors.
func (c *Connection) Client() client.Client { return c.client }

func (c *Connection) run(ctx context.Context) {
	defer func() { c.link.Load().connections.CloseAll() }()
	shortest := wait.Backoff{
		Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: math.MaxInt32, Cap: 3 * time.Second,
	}
	backoff := shortest
	for ctx.Err() == nil {
		attempt, interrupt := context.WithCancel(ctx)
		c.mu.Lock()
		c.interrupt = interrupt
		c.mu.Unlock()

		started := time.Now()
		watched, err := c.follow(attempt)
		if watched && time.Since(started) > probeInterval {
			backoff = shortest
		}
		// A server that closes one connection may well accept the next, and a soak should not start again for that.
		if err != nil && (!watched || errors.Is(Describe(err), errSilent)) {
			c.lose(attempt, err)
		}
		select {
		case <-attempt.Done():
		case <-time.After(backoff.Step()):
		}
		interrupt()
	}
}

// lose ends the requests that wait for the member.
func (c *Connection) lose(attempt context.Context, err error) {
	c.publish(attempt, func(view *View) {
		view.State, view.Err = Unreachable, explain(err)
		c.link.Load().connections.CloseAll()
	})
}

// publish edits the View, unless the attempt that has the news was interrupted.
func (c *Connection) publish(attempt context.Context, edit func(*View)) {
	c.mu.Lock()
	before := c.view
	if attempt.Err() == nil {
		edit(&c.view)
	}
	same := c.view.same(before)
	c.mu.Unlock()
	if !same {
		c.changed()
	}
}
