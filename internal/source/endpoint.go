package source

import (
	"net/url"
	"strconv"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/source/auth"
)

// endpoint is where something is really fetched from, and with what.
type endpoint struct {
	url *url.URL
	// named is the URL that the bundle or an index gives, which a mirror may serve at url.
	named *url.URL
	// text is url as it was written.
	text string
	// place names it in messages, as the bundle knows it.
	place string
	login login
	// identity, if there is one, gives a registry's user name and password.
	identity *auth.Identity
	// mirror is the one that serves it, if any.
	mirror *mirror
	// publicOnly refuses the addresses of private networks.
	publicOnly bool
	// foreign means that an index led here, and that the credentials of its repository were not passed on.
	foreign bool
}

// key identifies what e delivers, in a way that only those with the same access share.
func (e endpoint) key(parts ...string) string {
	publicOnly, plainHTTP := strconv.FormatBool(e.publicOnly), strconv.FormatBool(e.plainHTTP())
	return digest.Of(append(parts, e.text, e.place, e.login.id(), e.identity.Key(), publicOnly, plainHTTP)...)
}

func (e endpoint) plainHTTP() bool { return e.mirror != nil && e.mirror.plainHTTP }

// endpoint returns the way to a URL: through a mirror, with the mirror's login, or directly, with that of secret.
func (s *Session) endpoint(raw string, secret *secret) (endpoint, error) {
	address, err := parseLocation(raw)
	if err != nil {
		return endpoint{}, err
	}
	mirrors, err := s.mirrors()
	if err != nil {
		// Going direct instead would be a way round the mirrors.
		return endpoint{}, unavailablef("%v", err)
	}
	if m, rest := mirrorFor(mirrors, address); m != nil {
		return m.endpoint(address, rest)
	}
	e := endpoint{url: address, named: address, text: raw, place: display(address)}
	if secret != nil {
		if e.login, err = readLogin(secret.keys, address); err != nil {
			return endpoint{}, invalidf("%s: %v", secret.name, err)
		}
	}
	return e, nil
}

// endpoint returns the way to address, which the mirror has at the path rest.
func (m *mirror) endpoint(address *url.URL, rest string) (e endpoint, err error) {
	place := display(address) + " (through the operator's mirror)"
	e = endpoint{named: address, place: place, login: m.login, mirror: m}
	if e.text, err = m.locate(rest); err != nil {
		return endpoint{}, at(display(address), err)
	}
	if address.RawQuery != "" {
		e.text += "?" + address.RawQuery
	}
	if e.url, err = parseLocation(e.text); err != nil {
		return endpoint{}, invalidf("%s: the mirror's address for it is not a valid URL; correct the source", e.place)
	}
	return e, nil
}

// beside returns the endpoint of the file whose name is that of e with a suffix.
func (e endpoint) beside(suffix string) endpoint {
	address := *e.url
	address.Path += suffix
	if address.RawPath != "" {
		address.RawPath += suffix
	}
	e.url, e.text, e.place = &address, address.String(), "the "+suffix+" file beside "+e.place
	return e
}
