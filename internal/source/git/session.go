package git

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// session is a conversation with upload-pack in protocol 2, or in protocol 0 if the server knows no better. It is
// good for one fetch.
type session struct {
	exchange  *exchange
	transport transport
	version2  bool
	// capabilities are in the form of protocol 0: a name, or name=value.
	capabilities []string
	// advertised are the refs that protocol 0 lists unasked.
	advertised *refs
}

func (e *exchange) open(ctx context.Context) (*session, error) {
	transport, err := e.connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{exchange: e, transport: transport}
	greeting, err := transport.greet()
	if err == nil {
		err = s.readGreeting(newPackets(meter{e, greeting}))
	}
	if err == nil && s.can("object-format=sha256") {
		err = invalidf("the repository names its objects by SHA-256, which is not supported; use a SHA-1 repository")
	}
	if err != nil {
		transport.close()
		return nil, err
	}
	return s, nil
}

func (s *session) can(capability string) bool { return slices.Contains(s.capabilities, capability) }

func (s *session) readGreeting(p *packets) error {
	const maxCapabilities = 256
	first, err := p.line()
	// Over HTTP there may be a heading and a flush.
	if err == nil && strings.HasPrefix(first, "# service=") {
		if _, err := p.line(); err != nil {
			return err
		}
		first, err = p.line()
	}
	if err != nil {
		return err
	}
	s.version2 = first == "version 2"
	if s.version2 {
		return p.section(func(line string) error {
			s.capabilities = append(s.capabilities, strings.Fields(strings.TrimPrefix(line, "fetch="))...)
			if len(s.capabilities) > maxCapabilities {
				return errProtocol
			}
			return nil
		})
	}
	s.advertised = newRefs()
	if first == "" {
		return nil // an empty repository
	}
	first, capabilities, _ := strings.Cut(first, "\x00")
	s.capabilities = strings.Fields(capabilities)
	if s.can("object-format=sha256") {
		return nil
	}
	for _, capability := range s.capabilities {
		if target, ok := strings.CutPrefix(capability, "symref=HEAD:"); ok {
			s.advertised.headTarget = target
		}
	}
	if err := s.advertised.add(first); err != nil {
		return err
	}
	return p.section(s.advertised.add)
}

func (s *session) ask(request []byte) (*packets, error) {
	answer, err := s.transport.ask(request, s.version2)
	if err != nil {
		return nil, err
	}
	return newPackets(meter{s.exchange, answer}), nil
}

func command(name string, arguments []string) []byte {
	request := append(appendLines(nil, "command="+name), delimiterPacket...)
	return append(appendLines(request, arguments...), flushPacket...)
}

// list returns the refs that start with one of the prefixes, and maybe others.
func (s *session) list(prefixes ...string) (*refs, error) {
	if !s.version2 {
		return s.advertised, nil
	}
	arguments := []string{"peel", "symrefs"}
	for _, prefix := range prefixes {
		arguments = append(arguments, "ref-prefix "+prefix)
	}
	answer, err := s.ask(command("ls-refs", arguments))
	if err != nil {
		return nil, err
	}
	found := newRefs()
	return found, answer.section(found.add)
}

// fetch downloads the wanted objects with depth commits of history each, or with all of it for a depth of 0.
func (s *session) fetch(ctx context.Context, wants []plumbing.Hash, depth int, limits Limits) (objects, error) {
	answer, err := s.ask(s.fetchRequest(wants, depth))
	if err != nil {
		return nil, err
	}
	// What comes first tells where history was cut, which is of no use here.
	for line := ""; line != "packfile" && line != "NAK"; {
		if line, err = answer.line(); err != nil {
			return nil, err
		}
	}
	band := &packBand{packets: answer}
	found, err := readPack(ctx, band, limits)
	if err != nil && band.err != nil {
		return nil, band.err
	}
	if err == nil {
		// Reading to the end lets the connection be used again.
		_, _ = io.Copy(io.Discard, band)
	}
	return found, err
}

func (s *session) fetchRequest(wants []plumbing.Hash, depth int) []byte {
	var lines []string
	for _, want := range wants {
		lines = append(lines, "want "+want.String())
	}
	if depth > 0 && s.can("shallow") {
		lines = append(lines, "deepen "+strconv.Itoa(depth))
	}
	if s.version2 {
		return command("fetch", append(lines, "ofs-delta", "no-progress", "done"))
	}
	band := "side-band-64k"
	if !s.can(band) {
		band = "side-band"
	}
	// Some servers insist on multi_ack_detailed, which changes nothing for a client that has no objects.
	for _, capability := range []string{band, "multi_ack_detailed", "ofs-delta", "shallow", "no-progress"} {
		if s.can(capability) {
			lines[0] += " " + capability
		}
	}
	return appendLines(append(appendLines(nil, lines...), flushPacket...), "done")
}
