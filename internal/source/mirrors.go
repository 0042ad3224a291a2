package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/source/auth"
)

// mirror serves what lies under one URL from under another.
type mirror struct {
	from, to *url.URL
	// toText is to as it was written, since user@host:path says more than its URL does.
	toText    string
	login     login
	plainHTTP bool
	// cloud is the one whose registry a bundle logs in to with its identity, if any.
	cloud v1alpha1.CloudIdentity
}

type mirrorEntry struct {
	From        string `yaml:"from"`
	To          string `yaml:"to"`
	Username    string `yaml:"username"`
	Password    string `yaml:"password"`
	BearerToken string `yaml:"bearerToken"`
	CA          string `yaml:"ca"`
	Cert        string `yaml:"cert"`
	Key         string `yaml:"key"`
	Identity    string `yaml:"identity"`
	KnownHosts  string `yaml:"knownHosts"`
	PlainHTTP   bool   `yaml:"plainHTTP"`
}

// CheckMirrors reports what is wrong with a file of mirrors. The path "" names no file, and is right.
func CheckMirrors(path string) error {
	_, err := readMirrors(path)
	return err
}

func readMirrors(path string) ([]*mirror, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--source-mirrors cannot be read: %w", err)
	}
	mirrors, err := parseMirrors(data)
	if err != nil {
		return nil, fmt.Errorf("--source-mirrors, %s: %w", path, err)
	}
	return mirrors, nil
}

var yamlLine = regexp.MustCompile(`line \d+`)

// parseMirrors quotes nothing of the file in its errors, which reach the status of bundles.
func parseMirrors(data []byte) ([]*mirror, error) {
	var file struct {
		Mirrors []mirrorEntry `yaml:"mirrors"`
	}
	if err := yaml.UnmarshalStrict(data, &file); err != nil {
		place := cmp.Or(yamlLine.FindString(err.Error()), "the YAML")
		return nil, fmt.Errorf("%s is malformed; write a list named mirrors, whose entries have from, to and any of "+
			"username, password, bearerToken, ca, cert, key, identity, knownHosts and plainHTTP", place)
	}
	var mirrors []*mirror
	for i, entry := range file.Mirrors {
		m, err := entry.mirror()
		if err == nil && slices.ContainsFunc(mirrors, m.hasSameFrom) {
			err = errors.New("an earlier mirror has the same from; remove one")
		}
		if err != nil {
			return nil, fmt.Errorf("mirror %d: %w", i+1, err)
		}
		mirrors = append(mirrors, m)
	}
	return mirrors, nil
}

func (m *mirror) hasSameFrom(other *mirror) bool {
	rest, within := under(m.from, other.from)
	return within && strings.Trim(rest, "/") == ""
}

func (e mirrorEntry) mirror() (*mirror, error) {
	from, isFrom := parsePrefix(e.From)
	to, isTo := parsePrefix(e.To)
	switch {
	case !isFrom || !isTo:
		return nil, errors.New("from and to must be http, https, oci or ssh URLs, with no password and no query; " +
			"correct them")
	case (from.Scheme == "oci") != (to.Scheme == "oci"):
		return nil, errors.New("only a registry can stand in for a registry; " +
			"use oci:// in both from and to, or in neither")
	case e.PlainHTTP && to.Scheme != "oci":
		return nil, errors.New("plainHTTP is for registries; write http:// in to instead")
	}
	l := login{
		username: e.Username, password: trimNewline(e.Password), bearerToken: trimNewline(e.BearerToken),
		ca: e.CA, cert: e.Cert, key: e.Key, identity: e.Identity, knownHosts: e.KnownHosts,
	}
	m := &mirror{from: from, to: to, toText: e.To, login: l, plainHTTP: e.PlainHTTP}
	if err := m.readCloud(); err != nil {
		return nil, err
	}
	return m, m.login.check()
}

// readCloud takes identity for the name of a cloud, unless it is an SSH key.
func (m *mirror) readCloud() error {
	cloud := v1alpha1.CloudIdentity(m.login.identity)
	switch {
	case cloud == "" || strings.Contains(m.login.identity, "-----") || m.to.Scheme != "oci" && !auth.Known(cloud):
		return nil
	case !auth.Known(cloud):
		return errors.New("a registry's identity is AWS, GCP or Azure; correct it")
	case m.to.Scheme != "oci":
		return errors.New("a cloud's identity is for its registries; use oci:// in from and to")
	case m.plainHTTP || m.login.authorization() != "":
		return errors.New("a cloud's identity goes with no plainHTTP, username or bearerToken; remove those")
	}
	m.cloud, m.login.identity = cloud, ""
	return auth.CheckHost(cloud, hostOf(m.to))
}

func parsePrefix(raw string) (*url.URL, bool) {
	address, err := parseLocation(raw)
	if err != nil || strings.ContainsAny(raw, "?#") {
		return nil, false
	}
	_, hasPassword := address.User.Password()
	return address, !hasPassword && (address.User == nil || address.Scheme == "ssh")
}

// cutFolder returns what follows folder in name, which is empty or starts with a slash.
func cutFolder(name, folder string) (rest string, within bool) {
	rest, within = strings.CutPrefix(name, strings.TrimSuffix(folder, "/"))
	return rest, within && (rest == "" || rest[0] == '/')
}

// under returns the escaped path of address below prefix.
func under(address, prefix *url.URL) (rest string, within bool) {
	rest, within = cutFolder(address.EscapedPath(), prefix.EscapedPath())
	return rest, within && originOf(address) == originOf(prefix)
}

// mirrorFor returns the mirror with the longest prefix of address, or nil.
func mirrorFor(mirrors []*mirror, address *url.URL) (found *mirror, rest string) {
	for _, m := range mirrors {
		below, within := under(address, m.from)
		if within && (found == nil || len(below) < len(rest)) {
			found, rest = m, below
		}
	}
	return found, rest
}

// locate returns where the mirror has the path rest, as text.
func (m *mirror) locate(rest string) (string, error) {
	if climbs(rest) {
		return "", invalidf("the path has \"..\", which is refused where a mirror serves the source; remove it")
	}
	if strings.HasSuffix(m.toText, ":") {
		return m.toText + strings.TrimLeft(rest, "/"), nil
	}
	return strings.TrimSuffix(m.toText, "/") + rest, nil
}

var percentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

// climbs reports whether some server could read ".." in an escaped path. Servers differ in how often they unescape,
// and in what ends a segment.
func climbs(escaped string) bool {
	for percentEscape.MatchString(escaped) {
		escaped = percentEscape.ReplaceAllStringFunc(escaped, func(escape string) string {
			plain, _ := url.PathUnescape(escape) // It is well formed.
			return plain
		})
	}
	endsSegment := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`/\;?#`, r) }
	return slices.Contains(strings.FieldsFunc(escaped, endsSegment), "..")
}
