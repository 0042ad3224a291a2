package render

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// The parent and a worker are the same program, and talk over the worker's standard input and output in frames: a
// length in four bytes, and then JSON or the bytes of a file, which are thus never copied. The parent sends a job and
// its files. The worker sends any number of queries, each of which is answered, and then a result and its documents.

// workerMarker is the only variable in a worker's environment.
const workerMarker = "PLATFORMBUNDLE_RENDER_WORKER"

// exitOutOfMemory is the exit code of a worker that passed its memory limit.
const exitOutOfMemory = 3

// The longest frames: of a message from a worker, and of anything from its parent.
const (
	maxReplyBytes   = 16 << 20
	maxRequestBytes = 1 << 30
)

var errBrokenPipe = errors.New("the worker's pipe broke")

// toWorker is a job or, without one, the answer to a query.
type toWorker struct {
	Job *job `json:",omitempty"`
	// Names has an entry for each frame that follows: the job's files, or what the query found.
	Names []string
}

// fromWorker is a result or, without one, a query.
type fromWorker struct {
	Result *result `json:",omitempty"`
	Query  Query
}

type job struct {
	Files        []source.File `json:"-"`
	Dir          string
	Release      Release
	Values       []byte
	Capabilities Capabilities
	Replay       random.Replay
	Limits       limits
	// CRDs is set if the parent has what came of a crds/, which with Repeats is sure to be this chart's.
	CRDs *crdsDir
	// Repeats means that an earlier render had the same files and values.
	Repeats bool
	// floatsOnly makes a float of every number in the values.
	floatsOnly bool
}

type result struct {
	ChartName, ChartVersion string
	Warnings, Unchecked     []string
	SkippedHooks            []manifest.ID
	Random                  random.Log
	Usage                   manifest.Usage
	APIs                    release.Answers
	CRDs                    *crdsDir
	// Fault quotes no value.
	Fault *fault.Fault
	// Count is how many documents follow, each as a frame with its origin and one with its fields.
	Count int
}

// product is a result with its documents. Those from a worker are frames until they are decoded.
type product struct {
	result
	frames    [][]byte
	documents []manifest.Document
}

// wire is one end of the pipes. Its methods fail with errBrokenPipe.
type wire struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func newWire(in io.Reader, out io.Writer) wire {
	const pipeSize = 64 << 10
	return wire{in: bufio.NewReaderSize(in, pipeSize), out: bufio.NewWriterSize(out, pipeSize)}
}

// send writes a message and the frames that follow it.
func send[T toWorker | fromWorker](w wire, message T, frames ...[]byte) error {
	head, _ := json.Marshal(message) // It holds only text and numbers.
	for _, frame := range append([][]byte{head}, frames...) {
		// Flush reports a failed write.
		_, _ = w.out.Write(binary.BigEndian.AppendUint32(w.out.AvailableBuffer(), uint32(len(frame))))
		_, _ = w.out.Write(frame)
	}
	if w.out.Flush() != nil {
		return errBrokenPipe
	}
	return nil
}

func (w wire) frame(limit int) ([]byte, error) {
	var size uint32
	if binary.Read(w.in, binary.BigEndian, &size) != nil || int64(size) > int64(limit) {
		return nil, errBrokenPipe
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(w.in, frame); err != nil {
		return nil, errBrokenPipe
	}
	return frame, nil
}

func receive[T toWorker | fromWorker](w wire, limit int) (message T, err error) {
	frame, err := w.frame(limit)
	if err != nil || json.Unmarshal(frame, &message) != nil {
		return message, errBrokenPipe
	}
	return message, nil
}

// sendRequest sends a job with its files or, with no job, the answer to a query as one file.
func (w wire) sendRequest(j *job, files ...source.File) error {
	names, frames := make([]string, len(files)), make([][]byte, len(files))
	for i, file := range files {
		names[i], frames[i] = file.Name, file.Data
	}
	return send(w, toWorker{Job: j, Names: names}, frames...)
}

// request is what sendRequest sent.
type request struct {
	job   *job
	files []source.File
}

func (w wire) receiveRequest() (request, error) {
	message, err := receive[toWorker](w, maxRequestBytes)
	files := make([]source.File, len(message.Names))
	for i := 0; i < len(files) && err == nil; i++ {
		files[i].Name = message.Names[i]
		files[i].Data, err = w.frame(maxRequestBytes)
	}
	return request{job: message.Job, files: files}, err
}

// sendProduct sends a result and its documents, or in their place the limit that they pass.
func (w wire) sendProduct(p *product, l limits) error {
	frames, excess := encodeDocuments(p.documents, l)
	if excess != nil {
		p.Fault = excess
	}
	p.Count = len(frames) / 2
	return send(w, fromWorker{Result: &p.result}, frames...)
}

func encodeDocuments(documents []manifest.Document, l limits) (frames [][]byte, excess *fault.Fault) {
	size := 0
	for i, document := range documents {
		origin, _ := json.Marshal(document.Origin)
		fields, _ := json.Marshal(document.Fields) // They are JSON values.
		documents[i].Fields = nil
		size += len(origin) + len(fields)
		switch {
		case len(fields) > manifest.MaxDocumentBytes, len(origin) > maxReplyBytes:
			return nil, failedf("%s: the object is larger than the limit of %d MiB; split it",
				fault.Clip(document.Origin.String(), 200), manifest.MaxDocumentBytes>>20)
		case size > l.OutputBytes:
			return nil, l.tooMuchOutput()
		}
		frames = append(frames, origin, fields)
	}
	return frames, nil
}

func (w wire) receiveProduct(r result, l limits) (*product, error) {
	p := &product{result: r}
	if r.Fault != nil {
		return p, nil //nolint:nilerr // The fault is the source's, and the worker is still good.
	}
	if r.Count < 0 || r.Count > min(r.Usage.Objects, manifest.MaxObjects) {
		return nil, errBrokenPipe
	}
	room := l.OutputBytes
	for range 2 * r.Count {
		frame, err := w.frame(room)
		if err != nil {
			return nil, err
		}
		p.frames, room = append(p.frames, frame), room-len(frame)
	}
	return p, nil
}

func (p *product) decode() error {
	for pair := range slices.Chunk(p.frames, 2) {
		fields, err := manifest.Parse(pair[1])
		document := manifest.Document{Fields: fields}
		if err != nil || json.Unmarshal(pair[0], &document.Origin) != nil {
			return errWorkerLost
		}
		p.documents = append(p.documents, document)
		clear(pair)
	}
	return nil
}
