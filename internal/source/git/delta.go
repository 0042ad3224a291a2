package git

import "encoding/binary"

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
