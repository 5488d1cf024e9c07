package usertext

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestAPipeIsReadOrRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path, 100); err == nil || !strings.Contains(err.Error(), "save its content in a file") {
		t.Errorf("a pipe with no writer: %v", err)
	}
	reader, writer, _ := os.Pipe()
	defer reader.Close()
	_, _ = writer.WriteString("\ufeffa\r\nb")
	writer.Close()
	if text, err := Read("/dev/fd/"+strconv.Itoa(int(reader.Fd())), 100); text != "a\nb" {
		t.Errorf("%q, %v", text, err)
	}
}
