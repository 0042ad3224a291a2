package source

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"time"
)

const (
	maxDownloadBytes = 128 << 20
	maxDownloadTime  = 5 * time.Minute
	maxSilence       = 30 * time.Second
	maxRedirects     = 10
)

// encoding is the content encoding that a request accepts.
type encoding string

const (
	// asStored keeps a file's bytes, and so its digest. Some servers label a .tgz as gzip-encoded.
	asStored   encoding = "identity"
	compressed encoding = "gzip"
)

var errDownloadSize = invalidf("the download is larger than the limit of %d MiB; use a smaller source",
	maxDownloadBytes>>20)

// validator is what a server gave to tell whether a URL has changed.
type validator struct{ etag, modified string }

func validatorOf(header http.Header) validator {
	v := validator{etag: header.Get("ETag")}
	// A file that was changed a moment ago may change again within the same second.
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	now, dateErr := http.ParseTime(header.Get("Date"))
	if err == nil && dateErr == nil && now.Sub(modified) > time.Second {
		v.modified = header.Get("Last-Modified")
	}
	return v
}

// download is a server's answer. It has no body if the file is unchanged.
type download struct {
	body      []byte
	validator validator
	unchanged bool
	// openEnded means that the body ended with the connection, as one that is cut does.
	openEnded bool
}

// download gets the file at e, unless it is still the one that had the validator known.
func (f *Fetcher) download(
	ctx context.Context, e endpoint, accept encoding, known validator, room reserve,
) (download, error) {
	if !isHTTP(e.url) {
		return download{}, invalidf("%s is not served over http or https; correct the URL, or the mirror", e.place)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return download{}, e.failure(err)
	}
	request.Header.Set("Accept-Encoding", string(accept))
	if known.etag != "" {
		request.Header.Set("If-None-Match", known.etag)
	} else if known.modified != "" {
		request.Header.Set("If-Modified-Since", known.modified)
	}
	response, err := f.client(e).Do(request)
	if err != nil {
		return download{}, e.failure(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode == http.StatusNotModified && known != validator{}:
		return download{unchanged: true}, nil
	case response.StatusCode != http.StatusOK:
		return download{}, e.failure(statusError(response.StatusCode))
	}
	body, err := readBody(response, accept, room)
	openEnded := response.ProtoMajor == 1 && response.ContentLength < 0 && len(response.TransferEncoding) == 0
	return download{body: body, validator: validatorOf(response.Header), openEnded: openEnded}, e.failure(err)
}

func readBody(response *http.Response, accept encoding, room reserve) (data []byte, err error) {
	var body io.Reader = response.Body
	if accept == compressed && response.Header.Get("Content-Encoding") == string(compressed) {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, nameCut(err)
		}
	} else if response.ContentLength >= 0 { // The transport has held it to the limit.
		if err := room(response.ContentLength); err != nil {
			return nil, err
		}
		data, err = readExpecting(body, response.ContentLength)
		return data, nameCut(err)
	}
	data, err = io.ReadAll(reservingReader{io.LimitReader(body, maxDownloadBytes+1), room})
	if len(data) > maxDownloadBytes {
		return nil, errDownloadSize
	}
	return data, nameCut(err)
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would hand the first URL's query to another host
	switch {
	case len(via) > maxRedirects:
		return invalidf("the server redirects more than the limit of %d times; use the final URL", maxRedirects)
	case !isHTTP(next.URL):
		return invalidf("the server redirects to something other than an http or https URL; use another source")
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme == "http":
		return invalidf("the server redirects from https to http; use a source that stays on https")
	}
	return nil
}
