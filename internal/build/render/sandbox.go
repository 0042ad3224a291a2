package render

import (
	"errors"
	"net/http"
	"os"
)

// confine takes from a worker the means to fetch anything or to run a program. Sources are checked for what would try
// to, and this holds where a check has missed something.
func confine() {
	os.Clearenv() // Without a PATH there is no git.
	http.DefaultTransport = noNetwork{}
	confineInKernel()
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("remote files are refused")
}
