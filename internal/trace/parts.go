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

// readLive returns nil if there is none, or if it was never written whole.
func readLive(stem string, offset int64) *Live {
	file, err := usertext.Open(stem + LiveEnding)
	if err != nil {
		return nil
	}
	defer file.Close()
	live := new(Live)
	if binary.Read(io.NewSectionReader(file, offset, LiveSlotBytes), binary.LittleEndian, live) != nil ||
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
	file   io.Reader
	live   *Live
	format uint32
	// offset is that of the next part in the file.
	offset       uint64
	buffer, rest []byte
	// err is io.EOF after the last whole part.
	err error
}

func newSource(file io.Reader, live *Live) *source {
	s := &source{file: file, live: live, buffer: make([]byte, PartHeadBytes+PartBytes)}
	head := s.buffer[:len(Magic)+4]
	s.offset = uint64(len(head))
	switch size, err := io.ReadFull(file, head); {
	case err != nil && bytes.HasPrefix([]byte(Magic), head[:min(size, len(Magic))]):
		s.err = io.EOF // the process was ended as it began
	case string(head[:len(Magic)]) != Magic:
		s.err = errors.New("it does not start as a trace does")
	default:
		if s.format = binary.LittleEndian.Uint32(head[len(Magic):]); s.format > Format {
			s.err = errNewer
		}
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
	head := s.buffer[:PartHeadBytes]
	_, err := io.ReadFull(s.file, head)
	size, sum := binary.LittleEndian.Uint32(head), binary.LittleEndian.Uint32(head[4:])
	if err == nil && size > PartBytes {
		s.fail("the part at byte %d has an impossible size", s.offset)
		return
	}
	var part []byte
	if err == nil {
		part = s.buffer[PartHeadBytes:][:size]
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
		s.offset += uint64(PartHeadBytes + size)
	}
}

// readPending goes on with the records that had not reached the file, if they follow on from it.
func (s *source) readPending() {
	live := s.live
	if s.live = nil; live == nil || live.Committed>>PendingBits != s.offset {
		s.err = io.EOF
		return
	}
	s.rest = live.Pending[:min(live.Committed&(1<<PendingBits-1), PartBytes)]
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
	size := s.number()
	if size > MostDefinitionBytes {
		s.fail("a text before byte %d has an impossible size", s.offset)
	}
	var text []byte
	for uint64(len(text)) < size && s.hasMore() {
		taken := min(size-uint64(len(text)), uint64(len(s.rest)))
		text, s.rest = append(text, s.rest[:taken]...), s.rest[taken:]
	}
	return string(text)
}

// numbers reads a count and so many numbers, and adds zeros to make up the least count.
func (s *source) numbers(least int) []uint64 {
	const most = 1000
	count := s.number()
	if count > most {
		s.fail("a record before byte %d has an impossible size", s.offset)
	}
	all := make([]uint64, max(min(count, most), uint64(least)))
	for i := range min(count, most) {
		all[i] = s.number()
	}
	return all
}
