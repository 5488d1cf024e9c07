package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// A cappedFile keeps the start and the end of a stream of any length. It makes no file for an empty one.
type cappedFile struct {
	path          string
	file          *os.File
	tail          []byte
	kept, dropped int64
	err           error
}

const headBytes, tailBytes = 8 << 20, 64 << 10

// Write never fails, so that the process is not disturbed. Close reports any error.
func (c *cappedFile) Write(data []byte) (int, error) {
	if c.file == nil && c.err == nil {
		c.file, c.err = os.Create(c.path)
	}
	head := data[:min(int64(len(data)), headBytes-c.kept)]
	c.kept += int64(len(head))
	if c.err == nil && len(head) > 0 {
		_, c.err = c.file.Write(head)
	}
	c.tail = append(c.tail, data[len(head):]...)
	if excess := len(c.tail) - tailBytes; excess > tailBytes {
		c.dropped += int64(excess)
		c.tail = append(c.tail[:0], c.tail[excess:]...)
	}
	return len(data), nil
}

func (c *cappedFile) Close() error {
	if c.file == nil {
		return c.err
	}
	if c.dropped > 0 {
		c.tail = append(gapMark(c.dropped), c.tail...)
	}
	_, err := c.file.Write(c.tail)
	return errors.Join(c.err, err, c.file.Sync(), c.file.Close())
}

func gapMark(dropped int64) []byte {
	return fmt.Appendf(nil, "\n[... %d bytes were not kept ...]\n", dropped)
}

// createOutput makes the file that a real run prints into.
func createOutput(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
}

// relayOutput shows all that is added to a file of createOutput, until the function that it returns is called. Then the
// file is cut to its start and its end, as a cappedFile is. Meanwhile its middle is freed, if the file system supports
// holes.
func relayOutput(file *os.File, to io.Writer) (stop func()) {
	ended, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		var shown int64
		showUpTo := func(size int64) {
			if size < shown {
				shown = 0 // a part of the program that is not hooked has emptied it
			}
			for ; shown < size; freeMiddle(file, shown) {
				piece := min(size-shown, headBytes)
				_, _ = io.Copy(to, io.NewSectionReader(file, shown, piece)) // it is no error if nobody reads the output
				shown += piece
			}
		}
		for isLast := false; !isLast; showUpTo(sizeOf(file)) {
			select {
			case <-ended:
				isLast = true
			case <-time.After(20 * time.Millisecond):
			}
		}
		cutMiddle(file, shown)
	}()
	return func() {
		close(ended)
		<-done
	}
}

func sizeOf(file *os.File) int64 {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// isPastCap reports an output of which a part is not kept.
func isPastCap(size int64) bool { return size > headBytes+2*tailBytes }

func freeMiddle(file *os.File, shown int64) {
	if isPastCap(shown) {
		punchHole(file, headBytes, shown-headBytes-tailBytes)
	}
}

func cutMiddle(file *os.File, size int64) {
	tail := make([]byte, tailBytes)
	_, err := file.ReadAt(tail, max(0, size-tailBytes))
	if err == nil && isPastCap(size) && file.Truncate(headBytes) == nil {
		_, _ = file.Write(append(gapMark(size-headBytes-tailBytes), tail...)) // all of it has been shown
	}
}
