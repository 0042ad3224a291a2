package source

import (
	"net/http"
	"strconv"
	"time"
)

const (
	// shortPause is the longest that a fetch waits out. After a longer one the bundle's own retry comes back.
	shortPause = 5 * time.Second
	// longestPause keeps a mistaken header from shutting a source out for days.
	longestPause = time.Hour
	maxAttempts  = 3
)

// pause is a server's wish to be left alone.
type pause struct {
	until  time.Time
	status int
}

// pauses are shared by all bundles, as a server's limit is.
type pauses struct{ *cache[pause] }

type sender func(*http.Request) (*http.Response, error)

// respect sends no request while the server that key names has asked for a pause. It answers in the server's place.
func (p pauses) respect(request *http.Request, key string, send sender) (*http.Response, error) {
	repeatable := request.Body == nil || request.Body == http.NoBody
	for attempt := 1; ; attempt++ {
		asked := p.get(key)
		left := time.Until(asked.until)
		if left > shortPause {
			if !repeatable {
				_ = request.Body.Close()
			}
			answer := &http.Response{StatusCode: asked.status, Header: http.Header{}, Body: http.NoBody}
			answer.Request = request
			return answer, nil
		}
		if left > 0 {
			select {
			case <-time.After(left):
			case <-request.Context().Done(): // Sending fails at once, and closes the body.
			}
		}
		response, err := send(request)
		if err != nil {
			return nil, err
		}
		wait, paused := RetryAfter(response, time.Now())
		if paused {
			p.put(key, pause{until: time.Now().Add(wait), status: response.StatusCode}, 1)
		}
		if !paused || !repeatable || attempt == maxAttempts {
			return response, nil
		}
		_ = response.Body.Close()
	}
}

// RetryAfter returns the pause that a server has asked for.
func RetryAfter(response *http.Response, now time.Time) (wait time.Duration, paused bool) {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longestPause), true
	}
	until, err := http.ParseTime(header)
	if err != nil {
		return 0, false
	}
	if serverNow, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		now = serverNow
	}
	return min(max(until.Sub(now), 0), longestPause), true
}
