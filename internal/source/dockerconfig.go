package source

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	dockerConfigKey = ".dockerconfigjson"
	// oldDockerConfigKey has the entries with nothing around them. OpenShift gives each service account one.
	oldDockerConfigKey = ".dockercfg"
)

var errDockerConfig = errors.New("its .dockerconfigjson or .dockercfg is malformed; " +
	"make it with kubectl create secret docker-registry")

type dockerAuth struct {
	Username      string `json:"username"`
	Password      string `json:"password"`
	Auth          string `json:"auth"`
	IdentityToken string `json:"identitytoken"`
	RegistryToken string `json:"registrytoken"`
}

// dockerAuths are by registry, which may be written as a URL and may have a path or a star, as in the kubelet's pull
// Secrets. The credentials package of oras knows neither: of two entries for one host it takes either, at random.
type dockerAuths map[string]dockerAuth

// parseDockerConfig reads whichever of the two keys a Secret has.
func parseDockerConfig(secret map[string][]byte) (dockerAuths, error) {
	var config struct {
		Auths dockerAuths `json:"auths"`
	}
	var err error
	if data, found := secret[dockerConfigKey]; found {
		err = json.Unmarshal(manifest.CleanText(data), &config)
	} else if data, found := secret[oldDockerConfigKey]; found {
		err = json.Unmarshal(manifest.CleanText(data), &config.Auths)
	}
	if err != nil {
		return nil, errDockerConfig
	}
	for registry, auth := range config.Auths {
		if auth == (dockerAuth{}) { // A credential helper has the login, and another entry may serve.
			delete(config.Auths, registry)
		}
		if auth.Auth == "" {
			continue
		}
		pair, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(auth.Auth, "="))
		username, password, isPair := strings.Cut(trimNewline(string(pair)), ":")
		if err != nil || !isPair {
			return nil, errDockerConfig
		}
		auth.Username, auth.Password = username, password
		config.Auths[registry] = auth
	}
	return config.Auths, nil
}

// lookup returns the entry for address's host that has the longest path in common with it. Of equals, the host's own
// name comes before a pattern.
func (auths dockerAuths) lookup(address *url.URL) (auth dockerAuth, found bool) {
	best := -1
	for _, registry := range slices.Sorted(maps.Keys(auths)) {
		bare := strings.TrimPrefix(strings.TrimPrefix(registry, "https://"), "http://")
		host, folder, _ := strings.Cut(strings.TrimSuffix(bare, "/"), "/")
		if folder == "v1" || folder == "v2" { // the API's version, as in Docker Hub's entry
			folder = ""
		}
		_, within := cutFolder(address.Path, "/"+folder)
		rank := 2 * len(folder)
		if !strings.Contains(host, "*") {
			rank++
		}
		if within && rank > best && matchesRegistry(registryName(host), registryName(address.Host)) {
			auth, best = auths[registry], rank
		}
	}
	return auth, best >= 0
}

// matchesRegistry lets a star stand for part of one label, as the kubelet does. It never stands for a port.
func matchesRegistry(pattern, host string) bool {
	asPath := strings.NewReplacer(".", "/", ":", "/:/")
	matched, _ := path.Match(asPath.Replace(pattern), asPath.Replace(host))
	return pattern == host || matched && strings.Contains(pattern, "*")
}

func registryName(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ":443")
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		return "docker.io"
	}
	return host
}
