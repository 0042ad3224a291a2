package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// forgery is a pack that git would not make.
type forgery struct {
	count uint32
	body  bytes.Buffer
	zlib  zlib.Writer
}

func (f *forgery) entry(kind plumbing.ObjectType, declared uint64, base, data []byte) {
	f.count++
	f.body.WriteByte(0x80 | byte(kind)<<4 | byte(declared&0xf))
	f.body.Write(append(binary.AppendUvarint(nil, declared>>4), base...))
	f.zlib.Reset(&f.body)
	_, _ = f.zlib.Write(data)
	_ = f.zlib.Close()
}

func (f *forgery) add(kind plumbing.ObjectType, data string) plumbing.Hash {
	f.entry(kind, uint64(len(data)), nil, []byte(data))
	return plumbing.ComputeHash(kind, []byte(data))
}

func (f *forgery) delta(from plumbing.Hash, instructions []byte) {
	f.entry(plumbing.REFDeltaObject, uint64(len(instructions)), from[:], instructions)
}

func (f *forgery) tree(mode string, id plumbing.Hash, names ...string) plumbing.Hash {
	var data string
	for _, name := range names {
		data += mode + " " + name + "\x00" + string(id[:])
	}
	return f.add(plumbing.TreeObject, data)
}

func (f *forgery) files(names ...string) plumbing.Hash {
	return f.tree("100644", f.add(plumbing.BlobObject, "x"), names...)
}

// nest returns a tree in which each of the names, at each level, leads to the same tree.
func (f *forgery) nest(id plumbing.Hash, levels int, names ...string) plumbing.Hash {
	for range levels {
		id = f.tree("40000", id, names...)
	}
	return id
}

// finish adds a commit of root, and returns it with the pack.
func (f *forgery) finish(root plumbing.Hash) (Revision, []byte) {
	commit := f.add(plumbing.CommitObject, "tree "+root.String()+"\n")
	pack := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), f.count), f.body.Bytes()...)
	sum := sha1.Sum(pack)
	return Revision{Commit: commit.String()}, append(pack, sum[:]...)
}

const greeting2 = "000eversion 2\n0012fetch=shallow\n0000"

func packAnswer(pack []byte) []byte {
	answer := appendLines(nil, "packfile")
	for chunk := range slices.Chunk(pack, 1000) {
		answer = fmt.Appendf(answer, "%04x\x01%s", len(chunk)+5, chunk)
	}
	return append(answer, flushPacket...)
}

// scripted is a server in memory that gives these answers in turn, and then the last for ever.
func scripted(greeting string, answers ...[]byte) Remote {
	return Remote{URL: "https://git.invalid/a", Client: &http.Client{Transport: roundTripper(
		func(request *http.Request) (*http.Response, error) {
			kind, body := "advertisement", []byte(greeting)
			if request.Method == http.MethodPost {
				kind, body = "result", answers[0]
				answers = answers[min(1, len(answers)-1):]
			}
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body)),
				Header: http.Header{"Content-Type": {"application/x-git-upload-pack-" + kind}}}, nil
		})}}
}

func sizes(source, result uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, source), result)
}

func TestHostilePacksAreRefusedBeforeTheyAreAllocated(t *testing.T) {
	const unpacked, damaged, forbidden = "unpacks to more than the limit", "damaged", "git does not allow"
	zeros := strings.Repeat("\x00", 0x10000)
	named := func(names ...string) func(*forgery) plumbing.Hash {
		return func(f *forgery) plumbing.Hash { return f.files(names...) }
	}
	beside := func(forge func(*forgery)) func(*forgery) plumbing.Hash {
		return func(f *forgery) plumbing.Hash { forge(f); return f.files("a") }
	}
	for name, test := range map[string]struct {
		forge func(*forgery) plumbing.Hash
		want  string
	}{
		"huge object":      {beside(func(f *forgery) { f.entry(plumbing.BlobObject, 1<<40, nil, nil) }), unpacked},
		"understated size": {beside(func(f *forgery) { f.entry(plumbing.BlobObject, 1, nil, []byte(zeros)) }), damaged},
		"overstated size":  {beside(func(f *forgery) { f.entry(plumbing.BlobObject, 9, nil, nil) }), damaged},
		"countless":        {beside(func(f *forgery) { f.count = 1 << 31 }), unpacked},
		"huge delta": {beside(func(f *forgery) {
			f.delta(f.add(plumbing.BlobObject, zeros),
				append(sizes(0x10000, 1<<32), bytes.Repeat([]byte{0x80}, 0x10000)...))
		}), unpacked},
		"negative delta": {beside(func(f *forgery) { f.delta(f.add(plumbing.BlobObject, "x"), sizes(1, 1<<63)) }),
			unpacked},
		"understated delta": {beside(func(f *forgery) {
			f.delta(f.add(plumbing.BlobObject, zeros),
				append(sizes(0x10000, 1), bytes.Repeat([]byte{0x80}, 0x10000)...))
		}), damaged},
		"many deltas": {beside(func(f *forgery) {
			source := f.add(plumbing.BlobObject, zeros)
			for range 300 {
				f.delta(source, append(sizes(0x10000, 0x10000), 0x80))
			}
		}), unpacked},
		"delta with no base": {beside(func(f *forgery) { f.delta(plumbing.Hash{1}, sizes(0, 0)) }), damaged},
		"bomb of files": {func(f *forgery) plumbing.Hash { return f.nest(f.files("a", "b", "c"), 60, "a", "b") },
			"1000 files"},
		"bomb of folders": {func(f *forgery) plumbing.Hash { return f.nest(f.files(), 60, "a", "b") },
			"1000 folders"},
		"bomb of content": {func(f *forgery) plumbing.Hash {
			return f.nest(f.tree("100644", f.add(plumbing.BlobObject, zeros), "a"), 9, "a", "b")
		}, unpacked},
		"long path": {func(f *forgery) plumbing.Hash { return f.nest(f.files("a"), 500, "123456789") },
			"4096 bytes"},
		"missing blob": {func(f *forgery) plumbing.Hash { return f.tree("100644", plumbing.Hash{1}, "a") }, damaged},
		"parent":       {named(".."), forbidden},
		"self":         {named("."), forbidden},
		"no name":      {named(""), forbidden},
		"slash":        {named("../a"), forbidden},
		"dot git":      {named(".Git"), forbidden},
		"twice":        {named("a", "b", "a"), forbidden},
	} {
		t.Run(name, func(t *testing.T) {
			f := &forgery{}
			revision, pack := f.finish(test.forge(f))
			remote := scripted(greeting2, packAnswer(pack))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Checkout(t.Context(), remote, revision, roomy)
			runtime.ReadMemStats(&after)
			wantFault(t, err, fault.Invalid, test.want)
			if got := after.TotalAlloc - before.TotalAlloc; got > 2*uint64(roomy.UnpackedBytes) {
				t.Errorf("%d bytes were allocated", got)
			}
		})
	}
}

// soundPack has a delta that comes before its base, and holds the file a with "xy".
func soundPack() (Revision, []byte) {
	f := &forgery{}
	f.delta(plumbing.ComputeHash(plumbing.BlobObject, []byte("x")), append(sizes(1, 2), 0x90, 1, 1, 'y'))
	f.add(plumbing.BlobObject, "x")
	return f.finish(f.tree("100644", plumbing.ComputeHash(plumbing.BlobObject, []byte("xy")), "a"))
}

func TestAServerCannotPassOffAnotherCommit(t *testing.T) {
	revision, pack := soundPack()
	remote := scripted(greeting2, packAnswer(pack))
	wantFiles(t, mustCheckout(t, remote, revision.Commit, roomy), map[string]string{"a": "xy"})
	_, err := Checkout(t.Context(), remote, Revision{Commit: strings.Repeat("a", 40)}, roomy)
	wantFault(t, err, fault.Invalid, "damaged or incomplete")
}

func TestAnAnswerThatIsCutShortIsRetried(t *testing.T) {
	revision, pack := soundPack()
	answer := packAnswer(pack)
	for end := range len(answer) - len(flushPacket) {
		_, err := Checkout(t.Context(), scripted(greeting2, answer[:end]), revision, roomy)
		wantFault(t, err, fault.Transient, "before the download was complete")
	}
}

func TestHistoryIsSearchedWhenProtocol2RefusesAHash(t *testing.T) {
	revision, pack := soundPack()
	remote := scripted(greeting2, appendLines(nil, "ERR want "+revision.Commit+" not valid"),
		append(appendLines(nil, strings.Repeat("a", 40)+" refs/heads/main"), flushPacket...), packAnswer(pack))
	wantFiles(t, mustCheckout(t, remote, revision.Commit, roomy), map[string]string{"a": "xy"})
}

func TestPatchUndoesGoGitsDiff(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.IntRange(0, 5), 0, 12)
	texts := []string{"", "a", strings.Repeat("bc", 100), strings.Repeat("0123456789", 7000), "kind: Pod\n",
		zeroTo255()}
	build := func(seed int) (text []byte) {
		for _, i := range pieces.Example(seed) {
			text = append(text, texts[i]...)
		}
		return text
	}
	for seed := range 30 {
		source, want := build(seed), build(seed+100)
		got, err := patch(source, packfile.DiffDelta(source, want), &allowance{limit: int64(len(want))})
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("seed %d: got %d bytes, %v, want %d bytes", seed, len(got), err, len(want))
		}
	}
}

func zeroTo255() string {
	text := make([]byte, 256)
	for i := range text {
		text[i] = byte(i)
	}
	return string(text)
}

func FuzzAnswers(f *testing.F) {
	revision, pack := soundPack()
	listing := string(appendLines(nil, revision.Commit+" HEAD\x00symref=HEAD:refs/heads/a shallow side-band-64k",
		revision.Commit+" refs/tags/v1.0.0^{}")) + flushPacket
	f.Add(greeting2, packAnswer(pack))
	f.Add(greeting2, []byte(listing))
	f.Add(listing, packAnswer(pack))
	f.Fuzz(func(t *testing.T, greeting string, answer []byte) {
		remote := scripted(greeting, answer)
		got, err := Resolve(t.Context(), remote, v1alpha1.GitSource{Semver: "*"})
		if err == nil && !plumbing.IsHash(got.Commit) {
			t.Errorf("resolved to %q", got.Commit)
		}
		if tree, err := Checkout(t.Context(), remote, revision, Limits{1 << 20, 1 << 20, 100, nil}); err == nil {
			wantFiles(t, tree, map[string]string{"a": "xy"})
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte("xyz"), append(sizes(3, 3), 0x91, 1, 2, 1, 'a'))
	f.Fuzz(func(t *testing.T, source, instructions []byte) {
		got, err := patch(source, instructions, &allowance{limit: 1 << 20})
		if err != nil {
			return
		}
		if want, err := packfile.PatchDelta(source, instructions); err == nil && !bytes.Equal(got, want) {
			t.Errorf("got %q, and go-git gets %q", got, want)
		}
	})
}

func FuzzTree(f *testing.F) {
	blob := plumbing.Hash{1}
	f.Add([]byte("100644 a\x00"+string(blob[:])+"120000 b\x00"+string(blob[:])), []byte("a"))
	f.Fuzz(func(t *testing.T, entries, content []byte) {
		commit, root := plumbing.Hash{2}, plumbing.Hash{3}
		found := objects{blob: {plumbing.BlobObject, content}, root: {plumbing.TreeObject, entries},
			commit: {plumbing.CommitObject, []byte("tree " + root.String())}}
		tree, err := readTree(t.Context(), found, commit, roomy)
		if err != nil {
			return
		}
		for _, file := range tree.Files {
			if !fs.ValidPath(file.Name) || strings.Contains(file.Name, `\`) {
				t.Errorf("a file is named %q", file.Name)
			}
		}
	})
}

func FuzzKnownHosts(f *testing.F) {
	f.Add("@revoked |1|AAAA|AAAA,![a]:22,* ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + strings.Repeat("A", 43))
	f.Fuzz(func(t *testing.T, text string) {
		if known, err := findKnownHost([]byte(text), "a", "22"); err == nil && len(known.algorithms()) == 0 {
			t.Error("a host is known, and any algorithm would be accepted for it")
		}
	})
}
