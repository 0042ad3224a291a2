package render

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/platformbundle/operator/internal/source"
)

func converseWith(t *testing.T, replies []byte) (*product, error) {
	lookup := func(context.Context, Query) ([]byte, error) { return nil, nil }
	parent := newWire(bytes.NewReader(replies), io.Discard)
	done, err := parent.converse(t.Context(), task{job: &job{Limits: defaultLimits}, lookup: lookup})
	if err != nil {
		return nil, err
	}
	return done, done.decode()
}

func repliesFor(manifests []byte) ([]byte, *product) {
	var replies bytes.Buffer
	worker, j := newWire(nil, &replies), newJob(files{"a.yaml": string(manifests)}.input(), defaultLimits)
	_ = errors.Join(send(worker, fromWorker{Query: Query{Kind: "Node"}}), worker.sendProduct(j.execute(nil), j.Limits))
	return replies.Bytes(), j.execute(nil)
}

// Whatever a broken worker writes, its parent gets a whole product or an error, and no more objects than it pays for.
func FuzzRepliesOfAWorker(f *testing.F) {
	for _, text := range []string{object("a") + object("b"), "["} {
		replies, _ := repliesFor([]byte(text))
		f.Add(replies)
		f.Add(replies[:len(replies)-1])
	}
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, replies []byte) {
		done, err := converseWith(t, replies)
		if err == nil && done.Fault == nil && (len(done.documents) != done.Count || done.Count > done.Usage.Objects) {
			t.Errorf("got %+v", done)
		}
	})
}

// Files reach a worker unchanged, and objects come back as they would be without one.
func FuzzARoundTrip(f *testing.F) {
	f.Add([]byte(object("a") + "n: [1, 1.5, 1e30, 9223372036854775807, null, true, \"<\\0>\"]"))
	f.Add([]byte("["))
	f.Fuzz(func(t *testing.T, data []byte) {
		var pipe bytes.Buffer
		w := newWire(&pipe, &pipe)
		sendErr := w.sendRequest(&job{Dir: "d"}, source.File{Name: "a", Data: data}, source.File{Name: "b"})
		got, err := w.receiveRequest()
		if errors.Join(sendErr, err) != nil || got.job.Dir != "d" || len(got.files) != 2 || !bytes.Equal(got.files[0].Data, data) {
			t.Fatalf("got %+v, %v", got, err)
		}

		replies, want := repliesFor(data)
		done, err := converseWith(t, replies)
		if err != nil || (done.Fault == nil) != (want.Fault == nil) {
			t.Fatalf("got %+v, %v", done, err)
		}
		// A tag can make bytes that are not text, which JSON cannot hold.
		if !bytes.Contains(data, []byte("!")) && utf8.Valid(data) && !reflect.DeepEqual(done.documents, want.documents) {
			t.Errorf("got %v, want %v", done.documents, want.documents)
		}
	})
}

// A kustomization that passes the check makes kustomize neither fetch nor clone.
func FuzzKustomizationCheck(f *testing.F) {
	for _, field := range pathFields {
		f.Add(strings.ReplaceAll(field, "PATH", "http://example.test/a"), object("a"))
		f.Add(strings.ReplaceAll(field, "PATH", "a.yaml"), object("a"))
	}
	f.Add("resources: [git@example.test:a/b, base]", "")
	// Nothing leaves this process, even if the check has a hole.
	f.Setenv("PATH", "")
	transport := http.DefaultTransport
	http.DefaultTransport = noNetwork{}
	f.Cleanup(func() { http.DefaultTransport = transport })

	f.Fuzz(func(t *testing.T, kustomization, file string) {
		in := files{"kustomization.yaml": kustomization, "a.yaml": file, "base/Kustomization": "resources: [../a.yaml]"}.input()
		s := checkPaths(newTree(in.Files), ".")
		if len(s.faults) > 0 {
			return
		}
		defer func() { _ = recover() }() // kustomize's own crashes end only a worker.
		if _, err := s.build("."); err != nil &&
			(strings.Contains(err.Error(), "remote files are refused") || strings.Contains(err.Error(), "no 'git' program")) {
			t.Errorf("the check missed a path: %v", err)
		}
	})
}
