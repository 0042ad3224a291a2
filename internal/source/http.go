package source

import (
	"context"
	"path"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func (r *Resolution) resolveURL(credentials *secret) error {
	source := r.request.Source.HTTP
	e, err := r.session.endpoint(source.URL, credentials)
	r.load = func(ctx context.Context) (*content, error) {
		return r.session.file(ctx, e, checksum{hex: source.SHA256, remedy: correctSHA256}, r.request.Refresh)
	}
	return err
}

// checksum is the digest that a download must have, if hex is set.
type checksum struct {
	hex string
	// remedy is given the hexadecimal digest of what was downloaded.
	remedy func(actual string) string
}

func correctSHA256(string) string { return "check the file, then correct sha256" }

func (c checksum) digest() string {
	if c.hex == "" {
		return ""
	}
	return "sha256:" + strings.TrimPrefix(strings.ToLower(c.hex), "sha256:")
}

func (c checksum) check(place string, data []byte) error {
	if c.hex == "" || digestOf(data) == c.digest() {
		return nil
	}
	expected := fault.Clip(c.digest(), 80)
	// The digest of an error page is of no interest, and may differ each time.
	if what := manifest.ImpostorIn(data); what != "" {
		return fault.Invalidf(v1alpha1.ReasonChecksumMismatch,
			"%s is %s, not the file with the digest %s; check the URL, and whether it needs a login",
			place, what, expected)
	}
	actual := digestOf(data)
	return fault.Invalidf(v1alpha1.ReasonChecksumMismatch, "%s has the digest %s, not the expected %s; %s",
		place, actual, expected, c.remedy(strings.TrimPrefix(actual, "sha256:")))
}

// file returns what e holds. A checksum is verified before anything parses the download.
//
// The URL stays part of the key, so that a new URL with a forgotten old checksum is a mismatch, and not a silent
// install of the old content.
func (s *Session) file(ctx context.Context, e endpoint, sum checksum, refresh bool) (*content, error) {
	key := e.key("file", sum.digest())
	return s.contents.get(ctx, key, refresh, func(held *content, room reserve) (*content, error) {
		var known validator
		switch {
		case held != nil && sum.hex != "":
			return held, nil
		case held != nil && !refresh:
			known = held.validator
		}
		got, err := s.fetcher.download(ctx, e, asStored, known, room)
		if err != nil || got.unchanged {
			return held, err
		}
		if err := sum.check(e.place, got.body); err != nil {
			return nil, err
		}
		name := path.Base(e.url.Path)
		if name == "." || name == "/" {
			name = e.url.Hostname()
		}
		opened, err := open(e.place, name, got.body, room)
		if err == nil {
			opened.validator = got.validator
			opened.openEnded = got.openEnded && sum.hex == "" && opened.layout == loose
		}
		return opened, err
	})
}
