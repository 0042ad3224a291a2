package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"sync"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// chartVersion is what is needed of an entry in a repository's index.
type chartVersion struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest"  yaml:"digest"`
	URLs    []string `json:"urls"    yaml:"urls"`
}

// checksum is the entry's digest of the chart at address, as the bundle would write that. Its remedy leaves out the
// index, which only the repository's owner can correct.
func (v chartVersion) checksum(address *url.URL) checksum {
	return checksum{hex: v.Digest, remedy: func(actual string) string {
		instead := fmt.Sprintf("replace source.helm with http: {url: %q, sha256: %q}", display(address), actual)
		if address.Scheme == "oci" {
			instead = "set repo to " + folderOf(display(address))
		}
		return "index.yaml may be stale: if you trust this chart, " + instead + ", or else choose another version"
	}}
}

const (
	// maxJSONValues is higher than the limit for YAML, as a value of JSON costs far less to parse.
	maxJSONValues  = 4_000_000
	maxIndexCharts = 100_000
	// maxVersionBytes is what a bundle may write, and what a registry allows a tag.
	maxVersionBytes = 128
)

type indexEntries map[string][]chartVersion

// index is a repository's index.yaml. Where the layout allows it, only the wanted chart's lines are parsed. Public ones
// run to tens of megabytes: at 26 MiB that takes 0.07 s and 70 MiB, and parsing all of it 1.8 s and 320 MiB.
type index struct {
	// blocks has each chart's lines, parsed on first use. It is nil if the layout is not the usual one.
	blocks map[string]func() (indexEntries, error)
	whole  func() (indexEntries, error)
	// length is that of its text.
	length int
}

func newIndex(data []byte) *index {
	data = manifest.CleanText(data)
	x := &index{length: len(data), whole: sync.OnceValues(func() (indexEntries, error) { return parseIndex(data) })}
	if blocks := splitIndex(data); len(blocks) > 0 {
		x.blocks = make(map[string]func() (indexEntries, error), len(blocks))
		for chart, block := range blocks {
			x.blocks[chart] = sync.OnceValues(func() (entries indexEntries, err error) {
				err = unmarshalYAML(block, &entries)
				return entries, err
			})
		}
	}
	return x
}

// versions returns a chart's versions in the index's order, which is newest first, or none if it is not listed.
func (x *index) versions(chart string) ([]chartVersion, error) {
	if x.blocks != nil {
		parse, ok := x.blocks[chart]
		if !ok {
			return nil, nil
		}
		// A block fails alone if it has an alias of an anchor in another.
		if entries, err := parse(); err == nil {
			return entries[chart], nil
		}
	}
	entries, err := x.whole()
	return entries[chart], err
}

// charts returns the sorted names of the charts.
func (x *index) charts() []string {
	if x.blocks != nil {
		return slices.Sorted(maps.Keys(x.blocks))
	}
	entries, _ := x.whole() // an unreadable index lists none
	return slices.Sorted(maps.Keys(entries))
}

// parsingWhole keeps the cost of that to one index at a time.
var parsingWhole sync.Mutex

func parseIndex(data []byte) (indexEntries, error) {
	parsingWhole.Lock()
	defer parsingWhole.Unlock()
	var file struct {
		APIVersion string       `json:"apiVersion" yaml:"apiVersion"`
		Entries    indexEntries `json:"entries"    yaml:"entries"`
	}
	unmarshal := unmarshalYAML
	if json.Valid(data) && countMarks(data, ",") <= maxJSONValues {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(data, &file); err != nil {
		return nil, err
	}
	if file.APIVersion == "" && file.Entries == nil {
		return nil, errors.New("neither apiVersion nor entries")
	}
	return file.Entries, nil
}

var (
	chartKey    = regexp.MustCompile(`^["']?([\w.-]+)["']?:(?: \[\])?$`)
	topLevelKey = regexp.MustCompile(`^(?:\w+:|\.\.\.|---)(?:\s|$)`)
)

// splitIndex returns the lines of each chart under a block-style "entries:", or nil for any other layout.
func splitIndex(data []byte) map[string][]byte {
	blocks := map[string][]byte{}
	var chart string
	var inEntries bool
	var start, end, keyIndent int
	for line := range bytes.Lines(data) {
		end += len(line)
		content := bytes.TrimSpace(line)
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		switch {
		case !inEntries:
			inEntries = indent == 0 && string(content) == "entries:"
		case len(content) == 0, content[0] == '#':
		case indent == 0 && topLevelKey.Match(line):
			return blocks
		case indent == 0:
			return nil
		case chart != "" && (indent > keyIndent || indent == keyIndent && content[0] == '-'):
			blocks[chart] = data[start:end]
		default:
			key := chartKey.FindSubmatch(content)
			if key == nil || chart != "" && indent != keyIndent || len(blocks) == maxIndexCharts {
				return nil
			}
			chart, start, keyIndent = string(key[1]), end-len(line), indent
			blocks[chart] = data[start:end]
		}
	}
	return blocks
}
