package source

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/platformbundle/operator/internal/model/digest"
)

// login is how the operator proves itself to one host, and knows that host.
type login struct {
	username, password string
	bearerToken        string
	// refreshToken is a registry's identity token.
	refreshToken string
	// ca, cert and key are PEM.
	ca, cert, key string
	// identity is an SSH key, whose passphrase is password.
	identity, knownHosts string
}

// id tells logins apart in the keys of caches.
func (l login) id() string {
	return digest.Of(l.username, l.password, l.bearerToken, l.refreshToken,
		l.ca, l.cert, l.key, l.identity, l.knownHosts)
}

func (l login) secrets() []string {
	secrets := []string{l.password, l.bearerToken, l.refreshToken, l.key, l.identity}
	if l.password != "" {
		secrets = append(secrets, l.username+":"+l.password)
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// authorization returns the value of that header, or "".
func (l login) authorization() string {
	switch {
	case l.bearerToken != "":
		return "Bearer " + l.bearerToken
	case l.username != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.username+":"+l.password))
	}
	return ""
}

// trimNewline drops what ends a value that was made from a file, or with echo.
func trimNewline(value string) string { return strings.TrimRight(value, "\r\n") }

// readLogin returns what a Secret holds for address. Its errors quote no value.
func readLogin(secret map[string][]byte, address *url.URL) (login, error) {
	text := func(key string) string { return string(secret[key]) }
	line := func(key string) string { return trimNewline(text(key)) }
	l := login{
		username: line("username"), password: line("password"), bearerToken: line("bearerToken"),
		ca: text("ca.crt"), cert: text("tls.crt"), key: text("tls.key"),
		identity: cmp.Or(text("identity"), text("ssh-privatekey")), knownHosts: text("known_hosts"),
	}
	// Beside a user's name a token is the password, as git hosts have it.
	if l.username != "" {
		l.password = cmp.Or(l.password, line("token"))
	} else {
		l.bearerToken = cmp.Or(l.bearerToken, line("token"))
	}
	if l == (login{}) && secret[dockerConfigKey] == nil && secret[oldDockerConfigKey] == nil {
		return login{}, errors.New("it has none of the keys username, password, bearerToken, token, " +
			".dockerconfigjson, identity, ssh-privatekey, ca.crt and tls.crt; add those that the source needs")
	}
	auths, err := parseDockerConfig(secret)
	if err != nil {
		return login{}, err
	}
	if auth, found := auths.lookup(address); found {
		l.username, l.password = auth.Username, auth.Password
		l.bearerToken, l.refreshToken = auth.RegistryToken, auth.IdentityToken
	}
	return l, l.check()
}

func (l login) check() error {
	switch {
	case l.password != "" && l.username == "" && l.identity == "":
		return errors.New("it has a password and no username; add one")
	case strings.ContainsFunc(l.bearerToken, unicode.IsControl):
		return errors.New("its token has a line break or another control character; remove that")
	case l.ca != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(l.ca)):
		return errors.New("its CA is not a certificate in PEM form; correct it")
	}
	if l.cert != "" || l.key != "" {
		if _, err := tls.X509KeyPair([]byte(l.cert), []byte(l.key)); err != nil {
			return errors.New("its client certificate and key are not a matching pair in PEM form; correct them")
		}
	}
	return nil
}

// tlsConfig trusts a private CA beside the system's, since a private server may redirect to a public store.
func (l login) tlsConfig() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if l.ca != "" {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		config.RootCAs.AppendCertsFromPEM([]byte(l.ca))
	}
	if pair, err := tls.X509KeyPair([]byte(l.cert), []byte(l.key)); err == nil {
		config.Certificates = []tls.Certificate{pair}
	}
	return config
}

var confidentialKeys = []string{
	"password", "bearerToken", "token", "tls.key", "identity", "ssh-privatekey", dockerConfigKey, oldDockerConfigKey,
}

// Secrets returns the values in a source's Secret that must stay out of messages.
func Secrets(secret map[string][]byte) []string {
	var values []string
	for _, key := range confidentialKeys {
		values = append(values, string(secret[key]))
	}
	auths, _ := parseDockerConfig(secret) // One that does not parse is never sent.
	for _, auth := range auths {
		values = append(values, auth.Auth, auth.Password, auth.IdentityToken, auth.RegistryToken)
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}
