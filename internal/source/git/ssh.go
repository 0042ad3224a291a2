package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"golang.org/x/crypto/ssh"
)

// sshTransport runs upload-pack on a connection of its own.
type sshTransport struct {
	hangUp    func()
	session   *ssh.Session
	command   string
	input     io.Writer
	output    io.Reader
	complaint head
	ended     bool
}

func dialSSH(ctx context.Context, remote Remote, address *url.URL) (transport, error) {
	if strings.HasPrefix(address.Path, "-") || address.Path == "" {
		return nil, invalidf("the repository's path is empty or starts with a dash; correct the URL")
	}
	signer, err := parsePrivateKey(remote.PrivateKey, remote.Passphrase)
	if err != nil {
		return nil, err
	}
	port := cmp.Or(address.Port(), "22")
	known, err := findKnownHost(remote.KnownHosts, address.Hostname(), port)
	if err != nil {
		return nil, err
	}
	endpoint := net.JoinHostPort(address.Hostname(), port)
	connection, err := remote.Dial(ctx, "tcp", endpoint)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = connection.Close() })
	t := &sshTransport{
		hangUp:  func() { stop(); _ = connection.Close() },
		command: service + " '" + strings.ReplaceAll(address.Path, "'", `'\''`) + "'",
	}
	client, channels, requests, err := ssh.NewClientConn(connection, endpoint, &ssh.ClientConfig{
		User:              address.User.Username(),
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyCallback:   known.check,
		HostKeyAlgorithms: known.algorithms(),
	})
	if err == nil {
		t.session, err = ssh.NewClient(client, channels, requests).NewSession()
	}
	if err != nil {
		t.close()
		return nil, handshakeFault(err, known.name, address.User.Username(), signer.PublicKey())
	}
	return t, nil
}

func parsePrivateKey(key, passphrase []byte) (ssh.Signer, error) {
	if len(bytes.TrimSpace(key)) == 0 {
		return nil, blockedf("SSH needs a private key; name a Secret in secretRef that has identity and known_hosts")
	}
	signer, err := ssh.ParsePrivateKey(key)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted {
		if len(passphrase) == 0 {
			return nil, blockedf("the SSH private key is encrypted; add its passphrase to the Secret as password")
		}
		signer, err = ssh.ParsePrivateKeyWithPassphrase(key, passphrase)
	}
	switch {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, blockedf("the passphrase does not unlock the SSH private key; correct it in the Secret")
	case err != nil:
		return nil, blockedf("the SSH private key cannot be read; put one in OpenSSH or PEM form in the Secret")
	}
	return signer, nil
}

func handshakeFault(err error, host, user string, key ssh.PublicKey) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		if mismatch.What == "host key" {
			return blockedf("the server has no host key of a type that known_hosts lists for %s; "+
				"check the server's keys and add them", host)
		}
		return blockedf("the server offers no safe algorithm for %s; update it, or use an https URL", mismatch.What)
	}
	// The library has no type for this error.
	if strings.Contains(err.Error(), "unable to authenticate") {
		return blockedf("the server does not accept the SSH key %s for the user %s; "+
			"give that key access to the repository",
			ssh.FingerprintSHA256(key), quote(user))
	}
	return err
}

func (t *sshTransport) greet() (io.Reader, error) {
	var err error
	if t.input, err = t.session.StdinPipe(); err != nil {
		return nil, err
	}
	if t.output, err = t.session.StdoutPipe(); err != nil {
		return nil, err
	}
	t.session.Stderr = &t.complaint
	// No reply is asked for, since not every server gives one. A server that ignores this speaks protocol 0.
	variable := struct{ Name, Value string }{"GIT_PROTOCOL", "version=2"}
	if _, err := t.session.SendRequest("env", false, ssh.Marshal(variable)); err != nil {
		return nil, err
	}
	return t, t.session.Start(t.command)
}

func (t *sshTransport) ask(request []byte, _ bool) (io.Reader, error) {
	// A server that has hung up says why in its answer.
	_, err := t.input.Write(request)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return t, nil
}

// Read reads the command's output. If the command fails, that ends in what it complained of.
func (t *sshTransport) Read(p []byte) (int, error) {
	n, err := t.output.Read(p)
	if errors.Is(err, io.EOF) && !t.ended {
		t.ended = true // a session can be waited for only once
		exit := t.session.Wait()
		if _, failed := errors.AsType[*ssh.ExitError](exit); failed {
			return n, refusal(t.complaint)
		}
	}
	return n, err
}

func (t *sshTransport) close() { t.hangUp() }

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const kept = 1024
	*h = append(*h, p[:min(len(p), kept-len(*h))]...)
	return len(p), nil
}
