package helmimport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/helmpath"
	"sigs.k8s.io/yaml"
)

// repositories is all that is known of where charts come from.
type repositories struct {
	// given holds the URLs of --repo by chart. The fallback has no name.
	given      map[string]string
	configured []repository
	cache      string
}

// repository is an entry of Helm's repositories.yaml. Its credentials never enter the bundle.
type repository struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	CAFile   string `json:"caFile"`
	// PassCredentials is what helm repo add --pass-credentials sets.
	PassCredentials bool `json:"pass_credentials_all"`
}

// address returns the URL without its credentials, or "" if the operator cannot fetch from it.
func (r repository) address() string {
	parsed := sourceURL(r.URL)
	if parsed == nil {
		return ""
	}
	parsed.User = nil
	return parsed.String()
}

type indexEntry struct {
	Version     string `json:"version"`
	AppVersion  string `json:"appVersion"`
	Description string `json:"description"`
	Digest      string `json:"digest"`
}

// offer is a repository that lists a release's chart.
type offer struct {
	repository
	// exact means that it has the very version, and digest is then that archive's.
	exact  bool
	digest string
}

func loadRepositories(options Options) (*repositories, error) {
	r := &repositories{
		given: map[string]string{},
		cache: cmp.Or(options.RepositoryCache, os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository")),
	}
	for _, flag := range options.Repos {
		chart, address, named := strings.Cut(flag, "=")
		if !named || strings.Contains(chart, "/") {
			chart, address = "", flag
		}
		if parsed := sourceURL(address); parsed == nil || parsed.User != nil {
			return nil, errors.New("--repo takes CHART=URL or URL, " +
				"with an http, https or oci URL that holds no credentials")
		}
		r.given[chart] = address
	}
	path := cmp.Or(options.RepositoryConfig, os.Getenv("HELM_REPOSITORY_CONFIG"),
		helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && options.RepositoryConfig == "" {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []repository `json:"repositories"`
	}
	if yaml.Unmarshal(data, &file) != nil { // The error could quote a password.
		return nil, fmt.Errorf("%s is not a list of Helm repositories; fix it, "+
			"or name another with --repository-config", path)
	}
	r.configured = file.Repositories
	return r, nil
}

// sourceURL returns nil for an address that the operator cannot fetch from.
func sourceURL(address string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, parsed.Scheme) {
		return nil
	}
	return parsed
}

// resolve finds each release's repository, and Helm's entry for it.
func (r *repositories) resolve(releases []*release, result *Result) {
	r.locate(releases, result)
	for _, release := range releases {
		at := slices.IndexFunc(r.configured, func(known repository) bool {
			return strings.TrimSuffix(known.address(), "/") == strings.TrimSuffix(release.repo, "/")
		})
		if at < 0 || release.repo == "" {
			continue
		}
		known := r.configured[at]
		release.entry = known
		if sourceURL(known.URL).User != nil || cmp.Or(known.Username, known.CertFile, known.CAFile) != "" {
			result.warn("Helm has credentials or a CA for repository %s. They are not copied: "+
				"give %s a source.secretRef", known.Name, release)
		}
	}
}

// locate never guesses: a chart of the same name may be somebody else's.
func (r *repositories) locate(releases []*release, result *Result) {
	offers := r.offers(releases, result)
	for _, release := range releases {
		release.repo = r.given[release.Chart]
		if release.repo != "" {
			continue
		}
		found, problem := pick(offers[release], release)
		switch {
		case problem == "":
			release.repo = found.address()
		case r.given[""] != "":
			release.repo = r.given[""]
		default:
			result.Gaps = append(result.Gaps,
				fmt.Sprintf("%s has no repo: %s; pass --repo %s=URL", release, problem, release.Chart))
		}
	}
	for _, chart := range slices.Sorted(maps.Keys(r.given)) {
		if chart != "" && !slices.ContainsFunc(releases, func(r *release) bool { return r.Chart == chart }) {
			result.warn("--repo names the chart %s, which no imported release is of", chart)
		}
	}
}

func pick(offers []offer, r *release) (found offer, problem string) {
	exact := slices.DeleteFunc(slices.Clone(offers), func(o offer) bool { return !o.exact })
	differs := func(o offer) bool { return o.URL != exact[0].URL && (o.digest == "" || o.digest != exact[0].digest) }
	switch other := slices.IndexFunc(exact, differs); {
	case len(offers) == 0:
		return found, fmt.Sprintf("none of your Helm repositories has the chart %s", r.Chart)
	case len(exact) == 0:
		return found, fmt.Sprintf("repository %s has a chart %s, but not this one at %s, "+
			"unless `helm repo update` brings it", offers[0].Name, r.Chart, r.Version)
	case other >= 0:
		return found, fmt.Sprintf("repositories %s and %s each have a %s %s",
			exact[0].Name, exact[other].Name, r.Chart, r.Version)
	case sourceURL(exact[0].URL) == nil:
		return found, fmt.Sprintf("repository %s has no http or https URL", exact[0].Name)
	}
	return exact[0], ""
}

// offers reads the cached indexes one at a time, and parses only those that mention a chart: some are very large.
func (r *repositories) offers(releases []*release, result *Result) map[*release][]offer {
	offers := map[*release][]offer{}
	for _, repo := range r.configured {
		var index struct {
			Entries map[string][]indexEntry `json:"entries"`
		}
		data, err := os.ReadFile(filepath.Join(r.cache, helmpath.CacheIndexFile(repo.Name)))
		mentioned := func(r *release) bool { return bytes.Contains(data, []byte(r.Chart)) }
		if err == nil && slices.ContainsFunc(releases, mentioned) {
			err = yaml.Unmarshal(data, &index)
		}
		if err != nil {
			result.warn("repository %s was not searched, as its cached index is missing or damaged: "+
				"run `helm repo update`", repo.Name)
			continue
		}
		for _, release := range releases {
			entries := index.Entries[release.Chart]
			if at := slices.IndexFunc(entries, release.isOf); at >= 0 {
				offers[release] = append(offers[release], offer{repo, true, entries[at].Digest})
			} else if len(entries) > 0 {
				offers[release] = append(offers[release], offer{repository: repo})
			}
		}
	}
	return offers
}

// isOf compares all that both an index and a record say of a chart.
func (r *release) isOf(entry indexEntry) bool {
	agree := func(a, b string) bool {
		return a == "" || b == "" || slices.Equal(strings.Fields(a), strings.Fields(b))
	}
	return entry.Version == r.Version && agree(entry.AppVersion, r.traits.AppVersion) &&
		agree(entry.Description, r.traits.Description)
}
