package source

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

const maxURLBytes = 8 << 10

// archive returns the way to an entry's chart and, if that is in a registry, its tag or digest there.
func (r *repository) archive(entry chartVersion) (e endpoint, reference string, err error) {
	address, found := chartURL(r.indexURL, entry.URLs)
	if !found {
		address, reference, found = registryURL(entry.URLs)
	}
	if !found {
		return endpoint{}, "", invalidf("%s gives no http, https or oci URL for %s %s; "+
			"have the repository's owner correct it",
			r.index.place, r.request.Source.Helm.Chart, entry.Version)
	}
	e, err = r.reach(address, entry.Digest != "")
	return e, reference, err
}

// reach decides whether an index may send the operator to an address, and with what.
//
// Many public repositories keep their archives on another host than their index. One that the bundle does not name is
// asked only over https, at a public address, with no credentials, for bytes whose digest is known. That is less than
// the repository could have by a redirect.
func (r *repository) reach(address *url.URL, hasDigest bool) (endpoint, error) {
	if m := r.index.mirror; m != nil {
		if rest, within := under(address, m.to); within { // Some mirrors write their own URL into the index.
			return m.endpoint(address, rest)
		}
	}
	served, remedy := *address, "use that URL as an http source"
	if address.Scheme == "oci" {
		served.Scheme, remedy = "https", "set repo to "+fault.Clip(folderOf(display(address)), 300)
	}
	if originOf(&served) == originOf(r.indexURL) {
		return r.session.endpoint(address.String(), r.credentials)
	}
	named := slices.ContainsFunc(r.request.Bundle, func(s v1alpha1.Source) bool { return namesHost(s, address) })
	e, err := r.session.endpoint(address.String(), nil)
	switch {
	case err != nil || e.mirror != nil:
		return e, err
	case r.index.mirror == nil && isUpgrade(r.indexURL, &served):
		e.login = r.index.login
		return e, nil
	case r.credentials != nil && r.request.Source.Helm.PassCredentials:
		return r.passCredentials(address, &served)
	case hostOf(address) == hostOf(r.indexURL) || named:
		e.login = login{ca: r.index.login.ca}
	case served.Scheme == "https" && hasDigest:
		e.publicOnly = true
	default:
		return endpoint{}, invalidf("%s leads to %s, a host that the bundle does not name, "+
			"without both https and a digest; %s",
			r.index.place, fault.Clip(e.place, 300), remedy)
	}
	e.foreign = r.credentials != nil && r.index.login.authorization() != ""
	return e, nil
}

// passCredentials returns the way to another host, which the bundle trusts as it does the repository. An entry of a
// Docker configuration for that host comes before the repository's login.
func (r *repository) passCredentials(address, served *url.URL) (endpoint, error) {
	if r.indexURL.Scheme == "https" && served.Scheme != "https" {
		return endpoint{}, invalidf("%s leads from https to %s, where passCredentials would send the "+
			"credentials in the clear; use that URL as an http source",
			r.index.place, fault.Clip(display(address), 300))
	}
	e, err := r.session.endpoint(address.String(), r.credentials)
	if err == nil && e.login.authorization() == "" && r.index.mirror == nil {
		e.login = r.index.login
	}
	return e, err
}

func namesHost(s v1alpha1.Source, address *url.URL) bool {
	var raw string
	switch {
	case s.Helm != nil:
		raw = s.Helm.Repo
	case s.HTTP != nil:
		raw = s.HTTP.URL
	case s.OCI != nil:
		raw = s.OCI.URL
	case s.Git != nil:
		raw = s.Git.URL
	}
	named, err := parseLocation(raw)
	return err == nil && hostOf(named) == hostOf(address)
}

// chartURL returns the first of an index entry's URLs that can be downloaded. A relative one inherits the
// repository's query, which may be its access token, but only while it stays on that host.
func chartURL(indexURL *url.URL, references []string) (*url.URL, bool) {
	for _, reference := range references {
		parsed, err := url.Parse(reference)
		if err != nil || reference == "" || len(reference) > maxURLBytes {
			continue
		}
		address := indexURL.ResolveReference(parsed)
		if parsed.Host == "" && parsed.RawQuery == "" {
			address.RawQuery = indexURL.RawQuery
		}
		if isHTTP(address) {
			return address, true
		}
	}
	return nil, false
}

var registryReference = regexp.MustCompile(`^(oci://[^\s/@?#]+/[^\s:@?#]+)` + // the repository
	`(?::([-+.\w]{1,128}))?(?:@(sha256:[0-9a-f]{64}))?$`) // its tag and its digest

// registryURL returns the first of an index entry's URLs that is in a registry, apart from its digest or tag.
func registryURL(references []string) (address *url.URL, reference string, found bool) {
	for _, text := range references {
		if len(text) > maxURLBytes {
			continue
		}
		if parts := registryReference.FindStringSubmatch(text); parts != nil {
			if address, err := parseLocation(parts[1]); err == nil {
				return address, cmp.Or(parts[3], parts[2]), true
			}
		}
	}
	return nil, "", false
}
