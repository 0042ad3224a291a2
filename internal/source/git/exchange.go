package git

import (
	"context"
	"io"
	"net/url"
	"time"
)

const (
	maxExchangeTime = 5 * time.Minute
	// maxSilence leaves room for a server that is busy packing, which sends a sign of life every five seconds.
	maxSilence = 30 * time.Second
)

// transport is a connection to a server's upload-pack. It ends with the context that it was made under.
type transport interface {
	// greet returns what the server says first.
	greet() (io.Reader, error)
	// ask sends a request in the given version of the protocol, and returns the answer.
	ask(request []byte, version2 bool) (io.Reader, error)
	close()
}

// exchange is all the traffic of one call, which shares one allowance of time and of bytes.
type exchange struct {
	remote   Remote
	address  *url.URL
	limit    int64
	received int64
	silence  *time.Timer
}

// talk runs work against the remote, and turns its error into a fault.
func talk(ctx context.Context, remote Remote, limit int64, work func(context.Context, *exchange) error) error {
	address, err := parseAddress(remote.URL)
	if err != nil {
		return err
	}
	attempt, cancel := context.WithTimeout(ctx, maxExchangeTime)
	defer cancel()
	e := &exchange{remote: remote, address: address, limit: limit, silence: time.AfterFunc(maxSilence, cancel)}
	defer e.silence.Stop()

	err = work(attempt, e)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return classify(attempt, err).At(remote.place())
	}
}

func (e *exchange) connect(ctx context.Context) (transport, error) {
	if e.address.Scheme == "ssh" {
		return dialSSH(ctx, e.remote, e.address)
	}
	return &httpTransport{ctx: ctx, client: e.remote.Client, repository: *e.address}, nil
}

// meter counts what is read from a server against the exchange's allowance.
type meter struct {
	*exchange
	reader io.Reader
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.reader.Read(p)
	m.silence.Reset(maxSilence)
	m.received += int64(n)
	if m.received > m.limit {
		return 0, invalidf("the download is larger than the limit of %s; use a smaller repository", size(m.limit))
	}
	return n, err
}
