package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"hdf5lab/internal/base/usertext"
)

// readLive returns nil if there is no live file, or if its slot was never written whole.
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
	// offset is where the next part starts in the file.
	offset uint64
	// part is being read, from the byte at on.
	buffer, part []byte
	at           int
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
	s.part, s.at = nil, 0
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
		s.part, s.at = part, 0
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
	s.part, s.at = live.Pending[:min(live.Committed&(1<<PendingBits-1), PartBytes)], 0
}

func (s *source) hasMore() bool {
	for s.at == len(s.part) && s.err == nil {
		s.readPart()
	}
	return s.at < len(s.part)
}

func (s *source) nextByte() byte {
	if s.at == len(s.part) && !s.hasMore() {
		return 0
	}
	s.at++
	return s.part[s.at-1]
}

func (s *source) number() (value uint64) {
	// Most numbers have up to four bytes, and branch prediction fails on their length. So decode those at once.
	if s.at+4 <= len(s.part) {
		word := binary.LittleEndian.Uint32(s.part[s.at:])
		if ends := ^word & 0x80808080; ends != 0 {
			s.at += bits.TrailingZeros32(ends)/8 + 1
			word &= ends ^ (ends - 1)
			return uint64(word&0x7f | word>>1&0x3f80 | word>>2&0x1fc000 | word>>3&0xfe00000)
		}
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
		taken := min(int(size)-len(text), len(s.part)-s.at)
		text, s.at = append(text, s.part[s.at:s.at+taken]...), s.at+taken
	}
	return string(text)
}

// numbers reads a count and that many numbers. It pads the result with zeros to a length of least.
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
