package helmrelease

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// recordLimit bounds an unpacked record.
// A Secret can unpack to a gigabyte, and a large real chart's to a few megabytes.
const recordLimit = 64 << 20

var gzipMagic = []byte{0x1f, 0x8b}

// storedRelease is the part of Helm's record that adoption needs.
type storedRelease struct {
	Version int32 `json:"version"`
	Chart   struct {
		Metadata struct {
			Name        string `json:"name"`
			Version     string `json:"version"`
			Description string `json:"description"`
			AppVersion  string `json:"appVersion"`
		} `json:"metadata"`
		Files []struct {
			Name string `json:"name"`
			Data []byte `json:"data"`
		} `json:"files"`
	} `json:"chart"`
	Config   manifest.Fields `json:"config"`
	Manifest string          `json:"manifest"`
	Hooks    []struct {
		Manifest string `json:"manifest"`
	} `json:"hooks"`
}

func (s *storedRelease) extras() (texts [][]byte) {
	for _, hook := range s.Hooks {
		texts = append(texts, []byte(hook.Manifest))
	}
	return append(texts, s.crds()...)
}

func (s *storedRelease) crds() (texts [][]byte) {
	for _, file := range s.Chart.Files {
		if strings.HasPrefix(file.Name, "crds/") {
			texts = append(texts, file.Data)
		}
	}
	return texts
}

// decodeRelease returns errors that complete a sentence about the record, and quote none of it.
func decodeRelease(encoded []byte) (*Release, error) {
	data, err := recordJSON(encoded)
	if err != nil {
		return nil, err
	}
	var stored storedRelease
	if kjson.Unmarshal(data, &stored) != nil || stored.Version < 1 || stored.Chart.Metadata.Name == "" {
		return nil, errors.New("does not describe a release")
	}
	values := []byte("{}")
	if stored.Config != nil {
		values, _ = json.Marshal(stored.Config) // What was decoded from JSON encodes.
	}
	return &Release{
		Revision: stored.Version, Chart: stored.Chart.Metadata.Name, Version: stored.Chart.Metadata.Version,
		Values: values, Manifest: []byte(stored.Manifest), Extras: stored.extras(),
	}, nil
}

// recordJSON reads base64 of JSON that is usually gzipped.
func recordJSON(encoded []byte) ([]byte, error) {
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, errors.New("is not base64")
	}
	if bytes.HasPrefix(data, gzipMagic) {
		return unpack(data)
	}
	return data, nil
}

func unpack(packed []byte) (data []byte, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, recordLimit+1))
	}
	switch {
	case err != nil:
		return nil, errors.New("is damaged")
	case len(data) > recordLimit:
		return nil, fmt.Errorf("unpacks to more than %d MiB", recordLimit>>20)
	}
	return data, nil
}
