package apiproxy

import (
	"net"
	"sync"
)

// Freeze holds every byte until Restore, as a stopped process or a network that drops packets would. Connections are
// accepted and stay open, and what they were sent is delivered afterwards.
func (p *Proxy) Freeze() {
	p.frost.mu.Lock()
	defer p.frost.mu.Unlock()
	if p.frost.thawed == nil {
		p.frost.thawed = make(chan struct{})
	}
}

type frost struct {
	mu sync.Mutex
	// thawed is nil unless the proxy is frozen.
	thawed chan struct{}
}

func (f *frost) thaw() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.thawed != nil {
		close(f.thawed)
		f.thawed = nil
	}
}

func (f *frost) wait() {
	f.mu.Lock()
	thawed := f.thawed
	f.mu.Unlock()
	if thawed != nil {
		<-thawed
	}
}

type freezingListener struct {
	net.Listener
	frost *frost
}

func (l freezingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return freezingConn{conn, l.frost}, err
}

type freezingConn struct {
	net.Conn
	frost *frost
}

func (c freezingConn) Read(data []byte) (int, error) {
	defer c.frost.wait()
	return c.Conn.Read(data)
}

func (c freezingConn) Write(data []byte) (int, error) {
	c.frost.wait()
	return c.Conn.Write(data)
}
