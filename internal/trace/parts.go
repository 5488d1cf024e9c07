package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"hdf5lab/internal/base/usertext"
)

// These are the constants of the library's format.h.
const (
	magic                    = "H5LTRACE"
	partHeadBytes, partBytes = 8, 32 << 10
	sizeBins, mostKnobs      = 10, 40
)

// Totals are what a process counts beside its calls.
type Totals struct {
	// System has the system calls inside HDF5 calls: writes, then reads.
	System [2]struct {
		Bytes uint64
		Sizes [sizeBins]uint64
	}
	ProtectingNS uint64
	// Applied counts the lists that took each knob, in the order of the note "knobs".
	Applied [mostKnobs]uint64
}

// liveFile is what a process that did not exit leaves beside its calls.
type liveFile struct {
	Committed      uint64
	InCall, Failed uint32
	Call           [32]byte
	Object         [96]byte
	Totals         Totals
	Pending        [partBytes]byte
}

// pendingBits is the number of low bits of Committed that count the bytes of Pending. The others are an offset.
const pendingBits = 20

// readLive returns nil if there is none, or if it was never written whole.
func readLive(stem string, offset int64) *liveFile {
	file, err := usertext.Open(stem + LiveEnding)
	if err != nil {
		return nil
	}
	defer file.Close()
	live := new(liveFile)
	if binary.Read(io.NewSectionReader(file, offset, liveSlotBytes), binary.LittleEndian, live) != nil ||
		live.Committed == 0 {
		return nil
	}
	return live
}

func textIn(field []byte) string {
	text, _, _ := bytes.Cut(field, []byte{0})
	return string(text)
}

// A source gives the bytes of a process's records. After their end or an error, it gives zeros.
type source struct {
	file io.Reader
	live *liveFile
	// offset is that of the next part in the file.
	offset       uint64
	buffer, rest []byte
	// err is io.EOF after the last whole part.
	err error
}

func newSource(file io.Reader, live *liveFile) *source {
	s := &source{file: file, live: live, buffer: make([]byte, partHeadBytes+partBytes)}
	head := s.buffer[:len(magic)+4]
	s.offset = uint64(len(head))
	switch size, err := io.ReadFull(file, head); {
	case err != nil && bytes.HasPrefix([]byte(magic), head[:min(size, len(magic))]):
		s.err = io.EOF // the process was ended as it began
	case string(head[:len(magic)]) != magic:
		s.err = errors.New("it does not start as a trace does")
	case binary.LittleEndian.Uint32(head[len(magic):]) > Format:
		s.err = errNewer
	}
	return s
}

var errNewer = errors.New("it is in a newer format than this hdf5lab reads; upgrade hdf5lab")

func (s *source) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
	s.rest = nil
}

func (s *source) readPart() {
	head := s.buffer[:partHeadBytes]
	_, err := io.ReadFull(s.file, head)
	size, sum := binary.LittleEndian.Uint32(head), binary.LittleEndian.Uint32(head[4:])
	if err == nil && size > partBytes {
		s.fail("the part at byte %d has an impossible size", s.offset)
		return
	}
	var part []byte
	if err == nil {
		part = s.buffer[partHeadBytes:][:size]
		_, err = io.ReadFull(s.file, part)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		s.readPending()
	case err != nil:
		s.fail("%w", err)
	case crc32.ChecksumIEEE(part) != sum:
		s.fail("the part at byte %d does not match its checksum", s.offset)
	default:
		s.rest = part
		s.offset += uint64(partHeadBytes + size)
	}
}

// readPending goes on with the records that had not reached the file, if they follow on from it.
func (s *source) readPending() {
	live := s.live
	if s.live = nil; live == nil || live.Committed>>pendingBits != s.offset {
		s.err = io.EOF
		return
	}
	s.rest = live.Pending[:min(live.Committed&(1<<pendingBits-1), partBytes)]
}

func (s *source) hasMore() bool {
	for len(s.rest) == 0 && s.err == nil {
		s.readPart()
	}
	return len(s.rest) > 0
}

func (s *source) nextByte() byte {
	if len(s.rest) == 0 && !s.hasMore() {
		return 0
	}
	b := s.rest[0]
	s.rest = s.rest[1:]
	return b
}

func (s *source) number() (value uint64) {
	if b := s.rest; len(b) >= 2 && b[0]&b[1] < 0x80 { // most have one byte or two
		more := b[0] >> 7
		s.rest = b[1+more:]
		return uint64(b[0]&0x7f) | uint64(b[1]*more)<<7
	}
	for shift := 0; shift < 64; shift += 7 {
		b := s.nextByte()
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			break
		}
	}
	return value
}

func (s *source) signed() int64 {
	value := s.number()
	return int64(value>>1) ^ -int64(value&1)
}

func (s *source) text() string {
	const mostBytes = 16 << 20
	size := s.number()
	if size > mostBytes {
		s.fail("a text before byte %d has an impossible size", s.offset)
	}
	var text []byte
	for uint64(len(text)) < size && s.hasMore() {
		taken := min(size-uint64(len(text)), uint64(len(s.rest)))
		text, s.rest = append(text, s.rest[:taken]...), s.rest[taken:]
	}
	return string(text)
}
