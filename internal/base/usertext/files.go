package usertext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// pipeTimeout is how long a pipe may take to deliver all its text.
const pipeTimeout = 3 * time.Second

// open never waits: a pipe with no writer would block an ordinary open for ever. It opens no device.
func open(path string, pipeToo bool) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	refuse := func(reason string) error { return &fs.PathError{Op: "open", Path: path, Err: errors.New(reason)} }
	switch kind := info.Mode().Type(); {
	case kind == fs.ModeDir:
		return nil, refuse("this is a directory; name a file in it")
	case kind == fs.ModeNamedPipe && !pipeToo:
		return nil, refuse("this is a pipe; save its content in a file, and name that")
	case kind != fs.ModeNamedPipe && !kind.IsRegular():
		return nil, refuse("this is a device or a socket; name a plain file")
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Open opens a plain file, and refuses anything else.
func Open(path string) (*os.File, error) { return open(path, false) }

// Read returns a file or a pipe as UTF-8 with Unix line ends. It refuses more than limit bytes.
func Read(path string, limit int64) (string, error) {
	file, err := open(path, true)
	if err != nil {
		return "", err
	}
	defer file.Close()
	isPipe := file.SetReadDeadline(time.Now().Add(pipeTimeout)) == nil // a plain file takes no deadline
	text, err := ReadFile(file, limit)
	if isPipe && (errors.Is(err, os.ErrDeadlineExceeded) || err == nil && text == "") {
		return "", fmt.Errorf("%s is a pipe that gave nothing, or did not end within %s; "+
			"save its content in a file, and name that", path, pipeTimeout)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// ReadBytes returns a plain file as it is, for a caller that has to keep its encoding. It refuses more than limit
// bytes.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return content, err
}

// ReadFile is Read for a file that is open. It holds the text in memory only once.
func ReadFile(file *os.File, limit int64) (string, error) {
	tooLarge := fmt.Errorf("it is larger than the limit of %d MiB; is it the right file?", limit>>20)
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > limit {
		return "", tooLarge
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	limited := &io.LimitedReader{R: file, N: limit + 1} // a pipe has no size
	if _, err := io.Copy(&text, Decode(limited)); err != nil {
		return "", err
	}
	if limited.N == 0 {
		return "", tooLarge
	}
	return unixLines(text.String()), nil
}

// Decode turns a stream into UTF-8, by its byte-order mark if it has one. What is not text becomes U+FFFD.
func Decode(raw io.Reader) io.Reader {
	return transform.NewReader(raw, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Text returns bytes as UTF-8 with Unix line ends.
func Text(raw []byte) string {
	text, _ := io.ReadAll(Decode(bytes.NewReader(raw))) // reading memory cannot fail
	return unixLines(string(text))
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
