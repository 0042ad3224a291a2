package fleet

import (
	"context"
	"sync"

	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
)

// pool gives all fleets that list a cluster one connection to it.
type pool struct {
	lifetime context.Context
	options  member.Options

	mu     sync.Mutex
	shared map[poolKey]*sharedConnection
}

type poolKey struct{ namespace, cluster string }

type sharedConnection struct {
	*member.Connection
	stop context.CancelFunc
	// users holds, by fleet, how to wake it.
	users map[string]func()
}

// acquire connects, or tells the connection that exists about the access.
func (p *pool) acquire(key poolKey, access *inventory.Access, fleet string, wake func()) *member.Connection {
	p.mu.Lock()
	c := p.shared[key]
	if c == nil {
		ctx, stop := context.WithCancel(p.lifetime)
		c = &sharedConnection{stop: stop, users: map[string]func(){}}
		c.Connection = member.Connect(ctx, access, p.options, func() { p.wake(c) })
		p.shared[key] = c
	}
	c.users[fleet] = wake
	p.mu.Unlock()
	c.Update(access) // It may call back.
	return c.Connection
}

func (p *pool) wake(c *sharedConnection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, wake := range c.users {
		wake()
	}
}

func (p *pool) release(key poolKey, fleet string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.shared[key]; c != nil {
		if delete(c.users, fleet); len(c.users) == 0 {
			c.stop()
			delete(p.shared, key)
		}
	}
}
