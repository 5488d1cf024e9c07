package darshan

import (
	"bufio"
	"compress/bzip2"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// inflatedLimit bounds what all regions of a log may inflate to. Real logs inflate about 10 to 50 times.
func inflatedLimit(size int64) int64 { return 32<<20 + 200*size }

// A source decompresses the regions of one file. Its budget is the bytes that they may still inflate to.
type source struct {
	file        io.ReaderAt
	size        uint64
	compression byte
	order       binary.ByteOrder
	budget      int64
}

func (s *source) check(name string, e extent) error {
	if e.offset > s.size || e.length > s.size-e.offset {
		return fmt.Errorf("the log is cut short or damaged: its %s region does not lie within its %d bytes", name, s.size)
	}
	return nil
}

// decode calls readRecord until the region is used up.
func (s *source) decode(name string, e extent, readRecord func(*region)) error {
	if err := s.check(name, e); err != nil || e.length == 0 && name != "job" {
		return err
	}
	stored := bufio.NewReader(io.NewSectionReader(s.file, int64(e.offset), int64(e.length)))
	var inflated io.Reader
	switch s.compression {
	case 0:
		inflated = &zlibStreams{stored: stored}
	case 1:
		inflated = bzip2.NewReader(stored)
	case 2:
		inflated = stored
	default:
		return fmt.Errorf("the log is damaged: compression %d is not known", s.compression)
	}
	limited := &io.LimitedReader{R: inflated, N: s.budget}
	r := &region{in: bufio.NewReaderSize(limited, longestField), order: s.order}
	for first := name == "job"; r.err == nil; first = false {
		if _, err := r.in.Peek(1); errors.Is(err, io.EOF) && !first {
			break
		}
		readRecord(r)
	}
	s.budget = limited.N
	if s.budget == 0 {
		return fmt.Errorf("the log's %s region inflates past the limit of 200 times the file's size", name)
	}
	if r.err != nil {
		return fmt.Errorf("the log's %s region is damaged: %w", name, r.err)
	}
	return nil
}

// zlibStreams reads a series of complete zlib streams, one from each rank.
type zlibStreams struct {
	stored  *bufio.Reader
	current io.ReadCloser
	open    bool
}

func (z *zlibStreams) Read(into []byte) (n int, err error) {
	for n == 0 && err == nil {
		if !z.open {
			if err := z.next(); err != nil {
				return 0, err
			}
		}
		n, err = z.current.Read(into)
		if errors.Is(err, io.EOF) {
			z.open = false
			err = nil
		}
	}
	return n, err
}

func (z *zlibStreams) next() (err error) {
	if _, err := z.stored.Peek(1); err != nil {
		return err
	}
	if z.current == nil {
		z.current, err = zlib.NewReader(z.stored)
	} else {
		err = z.current.(zlib.Resetter).Reset(z.stored, nil)
	}
	z.open = err == nil
	return err
}

// longestField bounds a name, and is the size of the buffer.
const longestField = 64 << 10

// A region reads fields. After the first error every field is zero, so that a record is checked once, at its end.
type region struct {
	in    *bufio.Reader
	order binary.ByteOrder
	err   error
}

func (r *region) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *region) note(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		r.fail("it ends in the middle of a record")
	} else if err != nil {
		r.fail("%w", err)
	}
}

// bytes returns the next n bytes, which are valid until the next read. After an error it returns eight zeros.
func (r *region) bytes(n int) []byte {
	if r.err == nil {
		field, err := r.in.Peek(n)
		r.note(err)
		if err == nil {
			r.skip(n)
			return field
		}
	}
	return make([]byte, 8)
}

func (r *region) skip(n int) {
	if r.err == nil {
		_, err := r.in.Discard(n)
		r.note(err)
	}
}

func (r *region) int() int64 { return int64(r.order.Uint64(r.bytes(8))) }

// float reads a number. For one that is not plausible it returns -1, which in Darshan means "not measured".
func (r *region) float() float64 {
	if v := math.Float64frombits(uint64(r.int())); math.Abs(v) < 1e100 {
		return v
	}
	return -1
}

// count reads the length of a list.
func (r *region) count(most int64) int64 {
	n := r.int()
	if n < 0 || n > most {
		r.fail("it gives a list of %d entries", n)
		return 0
	}
	return n
}

func (r *region) text() string {
	field, err := r.in.ReadSlice(0)
	r.note(err)
	return text(field)
}

// rest returns the start of what is left, and uses the region up.
func (r *region) rest(most int) []byte {
	start, err := io.ReadAll(io.LimitReader(r.in, int64(most)))
	r.note(err)
	if err == nil {
		_, err = io.Copy(io.Discard, r.in)
		r.note(err)
	}
	return start
}
