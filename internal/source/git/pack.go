package git

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// objectOverhead is about what it costs to keep track of an object. Counting it bounds a pack of empty ones.
const objectOverhead = 256

type object struct {
	kind plumbing.ObjectType
	data []byte
}

// objects are keyed by the hash of their content.
type objects map[plumbing.Hash]object

// allowance is a number of bytes that is spent before they are allocated.
type allowance struct {
	limit, spent int64
	reserve      func(int64) error
}

func (a *allowance) spend(bytes int64) error {
	if bytes < 0 || bytes > a.limit-a.spent {
		return invalidf("the repository unpacks to more than the limit of %s; use a smaller one", size(a.limit))
	}
	a.spent += bytes
	if a.reserve != nil {
		return a.reserve(bytes)
	}
	return nil
}

// base is how a delta names the object that it changes: by offset in the pack, or else by hash.
type base struct {
	offset int64
	hash   plumbing.Hash
}

type delta struct {
	offset       int64
	instructions []byte
}

// unpacker inflates a pack as it arrives.
type unpacker struct {
	room     allowance
	objects  objects
	byOffset map[int64]object
	// waiting holds the deltas whose base is still to come.
	waiting map[base][]delta
}

// readPack returns a pack's objects, within the limits on memory.
func readPack(ctx context.Context, pack io.Reader, limits Limits) (objects, error) {
	u := &unpacker{room: allowance{limit: limits.UnpackedBytes, reserve: limits.Reserve}, objects: objects{},
		byOffset: map[int64]object{}, waiting: map[base][]delta{}}
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return nil, errDamaged
	}
	if err := u.room.spend(int64(count) * objectOverhead); err != nil {
		return nil, err
	}
	for range count {
		if err := u.readObject(ctx, scanner); err != nil {
			return nil, err
		}
	}
	_, err = scanner.Checksum()
	if err != nil || len(u.waiting) > 0 {
		return nil, errDamaged
	}
	return u.objects, nil
}

func (u *unpacker) readObject(ctx context.Context, scanner *packfile.Scanner) error {
	header, err := scanner.NextObjectHeader()
	if err != nil || !header.Type.Valid() {
		return errDamaged
	}
	if err := u.room.spend(header.Length); err != nil {
		return err
	}
	data := make(filling, 0, header.Length)
	n, _, err := scanner.NextObject(&data)
	if err != nil || n != header.Length {
		return errDamaged
	}
	if !header.Type.IsDelta() {
		return u.release(ctx, u.store(header.Offset, object{header.Type, data}))
	}
	from := base{offset: header.OffsetReference, hash: header.Reference}
	u.waiting[from] = append(u.waiting[from], delta{header.Offset, data})
	return u.release(ctx, []base{from})
}

// store keeps an object, and returns the names by which deltas may be waiting for it.
func (u *unpacker) store(offset int64, o object) []base {
	hash := plumbing.ComputeHash(o.kind, o.data)
	u.objects[hash], u.byOffset[offset] = o, o
	return []base{{offset: offset}, {hash: hash}}
}

// release applies the deltas that wait for those of bases that are there, and then the ones that wait for the results.
func (u *unpacker) release(ctx context.Context, bases []base) error {
	for len(bases) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := bases[len(bases)-1]
		bases = bases[:len(bases)-1]
		source, ok := u.objects[from.hash]
		if from.offset != 0 {
			source, ok = u.byOffset[from.offset]
		}
		if !ok {
			continue
		}
		for _, d := range u.waiting[from] {
			data, err := patch(source.data, d.instructions, &u.room)
			if err != nil {
				return err
			}
			bases = append(bases, u.store(d.offset, object{source.kind, data})...)
		}
		delete(u.waiting, from)
	}
	return nil
}

// filling is a buffer that never grows.
type filling []byte

func (f *filling) Write(p []byte) (int, error) {
	if len(p) > cap(*f)-len(*f) {
		return 0, io.ErrShortBuffer
	}
	*f = append(*f, p...)
	return len(p), nil
}

// patch applies a delta. It allocates the result once, after room has allowed it, where go-git's grows a buffer to
// twice the size.
func patch(source, instructions []byte, room *allowance) ([]byte, error) {
	sourceSize, n := binary.Uvarint(instructions)
	if n <= 0 || sourceSize != uint64(len(source)) {
		return nil, errDamaged
	}
	resultSize, m := binary.Uvarint(instructions[n:])
	if m <= 0 {
		return nil, errDamaged
	}
	if err := room.spend(int64(resultSize)); err != nil {
		return nil, err
	}
	result := make(filling, 0, resultSize)
	for rest := instructions[n+m:]; len(rest) > 0; {
		var piece []byte
		piece, rest = nextPiece(source, rest)
		if piece == nil {
			return nil, errDamaged
		}
		if _, err := result.Write(piece); err != nil {
			return nil, errDamaged
		}
	}
	if uint64(len(result)) != resultSize {
		return nil, errDamaged
	}
	return result, nil
}

// nextPiece returns the bytes that the first instruction stands for, or nil if it is malformed.
func nextPiece(source, instructions []byte) (piece, rest []byte) {
	code, rest := instructions[0], instructions[1:]
	if code < 0x80 { // that many bytes follow
		if code == 0 || int(code) > len(rest) {
			return nil, nil
		}
		return rest[:code], rest[code:]
	}
	// A copy from the source. Seven bits say which follow of four bytes of offset and three of length.
	var operands uint64
	for i := range 7 {
		if code&(1<<i) == 0 {
			continue
		}
		if len(rest) == 0 {
			return nil, nil
		}
		operands, rest = operands|uint64(rest[0])<<(8*i), rest[1:]
	}
	offset, length := operands&0xffffffff, operands>>32
	if length == 0 {
		length = 0x10000
	}
	if offset+length > uint64(len(source)) {
		return nil, nil
	}
	return source[offset : offset+length], rest
}
