// Package git reads one commit of a remote git repository into memory, over HTTP, HTTPS or SSH. It trusts nothing
// that it reads, runs no program, and uses none of the host's files, agent or settings.
//
// go-git scans packs and hashes objects. Its transports are not used, as before version 6, which is a beta, they speak
// only protocol 0: with 20,000 pull requests a poll downloads 1.3 MB and not 200 bytes, and a pinned commit may take
// all of history. Nor is its pack parser: it takes twice the memory and time, and asks nobody before it allocates, so
// a child process could bound one checkout but not those of a bundle together.
//
// An error is a fault that names the repository, or else the error of a context that has ended.
package git

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Remote is a repository and the means to reach it.
type Remote struct {
	// URL is an http, https or ssh URL, or user@host:path.
	URL string
	// Client makes the requests for an http or https URL. It carries the address guard, TLS and credentials, and
	// decides which redirects are followed. A fault that it returns keeps its class.
	Client *http.Client

	// Dial opens the connection for an SSH URL. It is the address guard. A fault that it returns keeps its class.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// PrivateKey is the SSH key, in OpenSSH or PEM form.
	PrivateKey []byte
	// Passphrase unlocks PrivateKey. It is ignored if the key is not encrypted.
	Passphrase []byte
	// KnownHosts is the text of a known_hosts file. SSH needs it.
	KnownHosts []byte
}

// Limits bound a checkout. All but Reserve must be set.
type Limits struct {
	// DownloadBytes limits all that the server sends.
	DownloadBytes int64
	// UnpackedBytes limits the objects of a download once inflated, and the files that they make.
	UnpackedBytes int64
	// Files limits the files of the tree, and apart from them its folders.
	Files int
	// Reserve is asked before objects take memory, so that checkouts can share a limit. It refuses with a fault.
	Reserve func(bytes int64) error
}

var scpAddress = regexp.MustCompile(`^([^\s/@:]+)@([^\s/@:]+):(\S+)$`)

// parseAddress reads either form of address. The path of an SSH address is as the server's shell is to see it.
func parseAddress(text string) (*url.URL, error) {
	if parts := scpAddress.FindStringSubmatch(text); parts != nil {
		return &url.URL{Scheme: "ssh", User: url.User(parts[1]), Host: parts[2], Path: parts[3]}, nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" ||
		address.Scheme != "http" && address.Scheme != "https" && address.Scheme != "ssh" {
		return nil, invalidf("the git URL is not an http, https or ssh URL, or user@host:path; correct it")
	}
	_, hasPassword := address.User.Password()
	if hasPassword || address.User != nil && address.Scheme != "ssh" {
		return nil, invalidf("the git URL holds credentials; put them in the Secret that secretRef names")
	}
	if address.Scheme == "ssh" {
		address.User = url.User(cmp.Or(address.User.Username(), "git"))
		if strings.HasPrefix(address.Path, "/~") {
			address.Path = address.Path[1:]
		}
	}
	return address, nil
}

// place is the URL without its query, which may hold a token.
func (r Remote) place() string {
	place, _, _ := strings.Cut(r.URL, "?")
	return place
}
