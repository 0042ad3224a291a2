package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	flushPacket     = "0000"
	delimiterPacket = "0001"
)

// appendLines appends a packet for each line.
func appendLines(request []byte, lines ...string) []byte {
	for _, line := range lines {
		request = fmt.Appendf(request, "%04x%s\n", len(line)+5, line)
	}
	return request
}

// packets reads git's framing: four hexadecimal digits of length, then the rest. Unlike go-git's scanner it knows the
// delimiter of protocol 2.
type packets struct {
	reader *bufio.Reader
	buffer [0xffff]byte
}

func newPackets(reader io.Reader) *packets { return &packets{reader: bufio.NewReader(reader)} }

// next returns a packet's payload, which is good until the next call. It is empty for a flush or a delimiter.
func (p *packets) next() ([]byte, error) {
	if _, err := io.ReadFull(p.reader, p.buffer[:4]); err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(string(p.buffer[:4]), 16, 16)
	if err != nil {
		return nil, errProtocol
	}
	payload := p.buffer[:max(length, 4)-4]
	if _, err := io.ReadFull(p.reader, payload); err != nil {
		return nil, err
	}
	if said, ok := bytes.CutPrefix(payload, []byte("ERR ")); ok {
		return nil, refusal(said)
	}
	return payload, nil
}

func (p *packets) line() (string, error) {
	payload, err := p.next()
	return strings.TrimSuffix(string(payload), "\n"), err
}

// section hands visit each line up to the next flush.
func (p *packets) section(visit func(line string) error) error {
	for {
		line, err := p.line()
		if err != nil || line == "" {
			return err
		}
		if err := visit(line); err != nil {
			return err
		}
	}
}

// packBand reads the pack that a server interleaves with progress and errors.
type packBand struct {
	packets *packets
	unread  []byte
	// err is kept, since the pack's scanner reports it only as text.
	err error
}

func (b *packBand) Read(p []byte) (int, error) {
	const data, failure = 1, 3
	for len(b.unread) == 0 && b.err == nil {
		payload, err := b.packets.next()
		switch {
		case errors.Is(err, io.EOF), err == nil && len(payload) == 0:
			b.err = io.ErrUnexpectedEOF // the scanner asks for nothing past the pack's end
		case err != nil:
			b.err = err
		case payload[0] == data:
			b.unread = payload[1:]
		case payload[0] == failure:
			b.err = refusal(payload[1:])
		}
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, b.err
}
