package render

import (
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/platformbundle/operator/internal/source"
)

// maxStackBytes holds the thousand nested includes that Helm allows, and ends a runaway recursion quickly.
const maxStackBytes = 32 << 20

// canServe records that this program turns into a worker when it is started as one.
var canServe atomic.Bool

// ServeIfWorker returns at once, unless a Renderer started this process: then it renders sources until its parent is
// gone, and exits. It must be the first call in main, and in the TestMain of tests that render.
func ServeIfWorker() {
	if os.Getenv(workerMarker) == "" {
		canServe.Store(true)
		return
	}
	parent := newWire(os.Stdin, os.Stdout)
	// The warnings of Helm and kustomize quote values, and would crowd out the runtime's last words.
	log.SetOutput(io.Discard)
	defer runtime.KeepAlive(os.Stderr) // Collecting it would close the descriptor.
	os.Stdout, os.Stderr = nil, nil

	runtime.GOMAXPROCS(2) // One renders, while the other collects garbage and watches memory.
	debug.SetMaxStack(maxStackBytes)
	loader.MaxDecompressedChartSize = source.MaxUnpackedBytes
	loader.MaxDecompressedFileSize = source.MaxUnpackedBytes
	measureBaseline()
	confine()
	serve(parent)
}

func serve(parent wire) {
	inbox := make(chan request)
	go listen(parent, inbox)
	ask := func(q Query) []byte {
		if send(parent, fromWorker{Query: q}) != nil {
			os.Exit(1)
		}
		return (<-inbox).files[0].Data
	}
	for next := range inbox {
		j := next.job
		j.Files = next.files
		release := limitMemory(j.Limits.MemoryBytes)
		done := j.execute(ask)
		exitIfOver(j.Limits.MemoryBytes) // The watch can miss a short peak, and a render must not pass by luck.
		if parent.sendProduct(done, j.Limits) != nil {
			os.Exit(1)
		}
		release()
	}
}

// listen reads even while a template runs, so that the end of the parent ends a worker that is in a loop.
func listen(parent wire, inbox chan<- request) {
	for {
		next, err := parent.receiveRequest()
		if err != nil {
			os.Exit(0)
		}
		inbox <- next
	}
}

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
