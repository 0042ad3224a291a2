package helmimport

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"helm.sh/helm/v3/pkg/helmpath"
	corev1 "k8s.io/api/core/v1"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// helperTime bounds a credential helper, which may wait for the user to unlock a keychain.
const helperTime = time.Minute

// login is what Helm would fetch a chart with, as the keys of a source's Secret. It may be empty.
type login map[string][]byte

// registryLogins asks once for each registry that the releases' charts are in.
func registryLogins(ctx context.Context, releases []*release, result *Result) map[*release]login {
	byHost, logins := map[string]login{}, map[*release]login{}
	for _, r := range releases {
		address := sourceURL(r.repo)
		if address == nil || address.Scheme != "oci" {
			continue
		}
		if _, asked := byHost[address.Host]; !asked {
			byHost[address.Host] = registryLogin(ctx, address.Host)
		}
		if found := byHost[address.Host]; found != nil {
			logins[r] = found
			result.warn("Helm has a login for %s. It is not copied: if its chart needs one, give %s a source.secretRef",
				address.Host, r)
		}
	}
	return logins
}

func (r repository) login() (login, error) {
	keys, username, password := login{}, r.Username, r.Password
	if address := sourceURL(r.URL); address != nil && username == "" {
		username = address.User.Username()
		password, _ = address.User.Password()
	}
	if username != "" {
		keys["username"], keys["password"] = []byte(username), []byte(password)
	}
	for key, path := range map[string]string{"ca.crt": r.CAFile, "tls.crt": r.CertFile, "tls.key": r.KeyFile} {
		if path == "" {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading a file of Helm's repository %s: %w", r.Name, err)
		}
		keys[key] = data
	}
	return keys, nil
}

// registryLogin looks where Helm does: among its own logins, and then Docker's. A store that cannot be read has none,
// as most charts need none.
func registryLogin(ctx context.Context, host string) login {
	ctx, cancel := context.WithTimeout(ctx, helperTime)
	defer cancel()
	options := credentials.StoreOptions{DetectDefaultNativeStore: true}
	helms, _ := credentials.NewStore(
		cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json")), options)
	dockers, _ := credentials.NewStoreFromDocker(options)
	for _, store := range []*credentials.DynamicStore{helms, dockers} {
		if store == nil {
			continue
		}
		found, err := store.Get(ctx, credentials.ServerAddressFromRegistry(host))
		if err != nil || found == auth.EmptyCredential {
			continue
		}
		config, _ := json.Marshal(map[string]map[string]map[string]string{"auths": {host: {
			"username": found.Username, "password": found.Password,
			"identitytoken": found.RefreshToken, "registrytoken": found.AccessToken,
		}}}) // Strings always encode.
		return login{corev1.DockerConfigJsonKey: config}
	}
	return nil
}
