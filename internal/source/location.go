package source

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
)

var (
	// scpLike is git's short form of an SSH address.
	scpLike      = regexp.MustCompile(`^([^\s/@:]+@[^\s/@:]+):(\S*)$`)
	defaultPorts = map[string]string{"http": "80", "https": "443", "oci": "443", "ssh": "22"}
)

// parseLocation reads an http, https, oci or ssh URL, or user@host:path.
func parseLocation(raw string) (*url.URL, error) {
	text := raw
	if match := scpLike.FindStringSubmatch(raw); match != nil {
		text = "ssh://" + match[1] + "/" + strings.TrimPrefix(match[2], "/")
	}
	address, err := url.Parse(text)
	if err != nil || defaultPorts[address.Scheme] == "" || address.Hostname() == "" {
		return nil, invalidf("%q is not a valid http, https, oci or ssh URL; correct it", displayRaw(raw))
	}
	return address, nil
}

func isHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// hostOf returns a URL's host in one spelling.
func hostOf(address *url.URL) string {
	if address.Scheme == "oci" {
		return registryName(address.Hostname())
	}
	return strings.ToLower(address.Hostname())
}

// originOf returns a URL's scheme, host and port in one spelling.
func originOf(address *url.URL) string {
	port := cmp.Or(address.Port(), defaultPorts[address.Scheme])
	return address.Scheme + "://" + net.JoinHostPort(hostOf(address), port)
}

// isUpgrade reports whether to is the https side of the host of from, to which many servers send their visitors.
func isUpgrade(from, to *url.URL) bool {
	return to.Scheme == "https" && from.Port() == "" && to.Port() == "" && hostOf(from) == hostOf(to)
}

// namesLoopback goes by the name alone, which no resolver can then point elsewhere.
func namesLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return err == nil && ip.IsLoopback() || hostOf(address) == "localhost"
}

// display returns a URL without the parts that may hold credentials.
func display(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath}).String()
}

// displayRaw does the same for text that may be no URL.
func displayRaw(raw string) string {
	shown, _, _ := strings.Cut(raw, "?")
	if i := strings.LastIndex(shown, "@"); i > 0 {
		shown = shown[i+1:]
	}
	return fault.Clip(shown, 200)
}
